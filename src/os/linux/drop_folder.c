#include "os/output_folder.h"

#include "format/shared.h"
#include "os/linux/descriptors.h"
#include "os/linux/procfs.h"
#include "stats/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define PASSED_ON "LAPWING_DROP_FOLDER"

enum {
    ATTEMPTS = 3
};

static struct {
    char output[LW_PATH_BYTES]; /* Empty unless it was held. */
    uint64_t device, inode, output_inode;
    int file;
    bool is_inherited; /* Then its launcher closes and removes it. */
    bool made_output;
} drop;

static int held_file(void)
{
    struct stat status;
    int file = LW_ACQUIRE(drop.file);
    return lw_descriptor_is(file, LW_LOAD(drop.device), LW_LOAD(drop.inode), &status) &&
                   status.st_nlink
               ? file
               : -1;
}

/* Closes `parent`. Another user may own that, and have put something else there. */
static int enter_own_folder(int parent, const char *name, mode_t mode)
{
    mkdirat(parent, name, 0700);
    int folder = lw_open_apart(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    close(parent);
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                       ((status.st_mode & 07777) == mode || fchmod(folder, mode) == 0)))
        return folder;
    close(folder);
    return -1;
}

/* Each holder has a shared lock. The last one may be removing the folder just now. */
static bool try_to_open(void)
{
    struct stat output, status;
    int file = lw_open_apart(AT_FDCWD, drop.output, O_PATH | O_DIRECTORY);
    if (file < 0)
        return false;
    output.st_ino = fstat(file, &output) == 0 ? output.st_ino : 0;
    file = enter_own_folder(file, LW_DROP_PARENT, 0700);
    file = file < 0 ? -1 : enter_own_folder(file, lw_os_output_file_name(LW_DROP_FOLDER), 01777);
    file = lw_descriptor_set_aside(file);
    if (file < 0)
        return false;
    bool is_going = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_going || fstat(file, &status) != 0 || !status.st_nlink) {
        close(file);
        return false;
    }
    LW_STORE(drop.device, status.st_dev);
    LW_STORE(drop.inode, status.st_ino);
    LW_STORE(drop.output_inode, output.st_ino);
    LW_STORE(drop.is_inherited, false);
    LW_PUBLISH(drop.file, file);
    return true;
}

static void open_drop_folder(void)
{
    for (int attempt = 0; attempt < ATTEMPTS && !try_to_open(); attempt++) {
    }
}

static bool inherit(void)
{
    const char *text = lw_os_setting(PASSED_ON);
    uint64_t fields[5];
    for (size_t i = 0; text && i < sizeof fields / sizeof *fields; i++) {
        char *end;
        fields[i] = strtoull(text, &end, 16);
        text = *end == ':' ? end + 1 : NULL;
    }
    if (!text || fields[0] != lw_hash_text(drop.output))
        return false;
    drop.file = (int)(fields[1] & INT32_MAX);
    drop.device = fields[2];
    drop.inode = fields[3];
    drop.output_inode = fields[4];
    drop.is_inherited = true;
    return held_file() >= 0;
}

void lw_os_drop_folder_hold(const char *folder)
{
    if (strcmp(folder, drop.output) == 0) {
        lw_os_drop_folder_renew();
        return;
    }
    lw_os_drop_folder_release();
    snprintf(drop.output, sizeof drop.output, "%s", folder);
    if (inherit() || !lw_may_lose_paths())
        return;
    drop.made_output = access(folder, F_OK) != 0;
    if (lw_os_folder_create(folder) == 0)
        open_drop_folder();
}

static bool is_reached_by_path(void)
{
    struct stat status;
    return stat(drop.output, &status) == 0 && status.st_ino == LW_LOAD(drop.output_inode) &&
           faccessat(AT_FDCWD, drop.output, W_OK | X_OK, AT_EACCESS) == 0;
}

void lw_os_drop_folder_renew(void)
{
    if (LW_LOAD(drop.output_inode) && held_file() < 0 && lw_may_lose_paths() &&
        is_reached_by_path())
        open_drop_folder();
}

void lw_os_drop_folder_pass_on(void)
{
    int file = held_file();
    char text[100];
    snprintf(text, sizeof text, "%" PRIx64 ":%x:%" PRIx64 ":%" PRIx64 ":%" PRIx64 ":",
             lw_hash_text(drop.output), (unsigned)file, drop.device, drop.inode, drop.output_inode);
    if (file >= 0 && fcntl(file, F_SETFD, 0) == 0)
        setenv(PASSED_ON, text, 1);
}

static void remove_if_unused(void)
{
    char path[LW_PATH_BYTES + sizeof LW_DROP_FOLDER];
    snprintf(path, sizeof path, "%s/" LW_DROP_FOLDER, drop.output);
    struct stat status;
    int file = lw_open_apart(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (file < 0)
        return;
    if (lw_descriptor_is(file, drop.device, drop.inode, &status) &&
        flock(file, LOCK_EX | LOCK_NB) == 0 && rmdir(path) == 0) {
        *strrchr(path, '/') = '\0';
        if (rmdir(path) == 0 && drop.made_output)
            rmdir(drop.output);
    }
    close(file);
}

void lw_os_drop_folder_release(void)
{
    if (drop.output_inode && !drop.is_inherited) {
        int file = held_file();
        if (file >= 0)
            close(file);
        remove_if_unused();
    }
    LW_STORE(drop.file, -1);
    LW_STORE(drop.output_inode, 0);
    drop.output[0] = '\0';
}

int lw_drop_folder_instead_of(const char *folder)
{
    return strcmp(folder, drop.output) == 0 && !is_reached_by_path() ? held_file() : -1;
}

static bool count_down(const char *name, void *context)
{
    size_t *left = context;
    *left -= name[0] != '.';
    return *left > 0;
}

bool lw_os_output_holds(const char *folder, size_t count)
{
    int dropped = lw_drop_folder_instead_of(folder);
    int file = dropped < 0 ? lw_open_apart(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY)
                           : lw_open_apart(dropped, ".", O_RDONLY | O_DIRECTORY);
    if (file < 0)
        return false;
    lw_procfs_names_in(file, count_down, &count);
    close(file);
    return count == 0;
}
