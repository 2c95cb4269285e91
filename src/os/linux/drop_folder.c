#include "os/output_folder.h"

#include "os/linux/descriptors.h"
#include "os/linux/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    ATTEMPTS = 3
};

static struct {
    char output[LW_PATH_BYTES]; /* Empty unless it was held. */
    _Atomic uint64_t device, inode, output_inode;
    _Atomic int file;
    bool made_output;
} drop;

static int held_file(void)
{
    struct stat status;
    int file = drop.file;
    return lw_descriptor_is(file, drop.device, drop.inode, &status) && status.st_nlink ? file : -1;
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
    drop.device = status.st_dev;
    drop.inode = status.st_ino;
    drop.output_inode = output.st_ino;
    drop.file = file;
    return true;
}

static void open_drop_folder(void)
{
    for (int attempt = 0; attempt < ATTEMPTS && !try_to_open(); attempt++) {
    }
}

void lw_os_drop_folder_hold(const char *folder)
{
    if (strcmp(folder, drop.output) == 0) {
        lw_os_drop_folder_renew();
        return;
    }
    lw_os_drop_folder_release();
    snprintf(drop.output, sizeof drop.output, "%s", folder);
    if (!lw_os_may_lose_paths())
        return;
    drop.made_output = access(folder, F_OK) != 0;
    if (lw_os_folder_create(folder) == 0)
        open_drop_folder();
}

static bool may_write_in(const char *folder)
{
    return faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
}

static bool is_reached_by_path(void)
{
    struct stat status;
    return stat(drop.output, &status) == 0 && status.st_ino == drop.output_inode &&
           may_write_in(drop.output);
}

void lw_os_drop_folder_renew(void)
{
    if (drop.output_inode && held_file() < 0 && lw_os_may_lose_paths() && is_reached_by_path())
        open_drop_folder();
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
    if (drop.output_inode) {
        int file = held_file();
        if (file >= 0)
            close(file);
        remove_if_unused();
    }
    drop.file = -1;
    drop.output_inode = 0;
    drop.output[0] = '\0';
}

int lw_drop_folder_instead_of(const char *folder)
{
    return strcmp(folder, drop.output) == 0 && !is_reached_by_path() ? held_file() : -1;
}

const char *lw_os_output_or_spare(const char *folder)
{
    const char *spare = lw_os_setting(LW_SPARE_FOLDER), *spare_for = lw_os_setting(LW_SPARE_FOR);
    if (!folder || !spare || !spare_for || strcmp(folder, spare_for) != 0 ||
        lw_drop_folder_instead_of(folder) >= 0)
        return folder;
    return !may_write_in(folder) && errno == EACCES && may_write_in(spare) ? spare : folder;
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
