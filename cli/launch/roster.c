#include "cli/launch/roster.h"

#include "cli/cli.h"
#include "cli/launch/folder.h"

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    /* After this, a rank that has not come is taken to be on a host with a disk of its own. */
    LATEST_START_SECONDS = 10,
    /* A roster that nobody has touched for this long takes no more ranks: its job was killed. */
    STALE_SECONDS = 600
};

/* The file's start. A byte for each rank follows, which is 1 once it has joined. */
struct head {
    char folder[64];    /* If the roster chose it. */
    double age_seconds; /* Since the first rank joined. */
    uint32_t joined, ended;
    uint64_t has_failed;
};

/* A roster as it was found. */
struct reading {
    struct head head;
    bool is_linked;
    double untouched_seconds;
};

static bool write_head(const struct cli_roster *roster, const struct head *head)
{
    return pwrite(roster->file, head, sizeof *head, 0) == sizeof *head;
}

/* Hosts' clocks may disagree, so time is told by the file system's: by how far a write moves the
 * file's own stamp. */
static bool lock_and_read(const struct cli_roster *roster, struct reading *found)
{
    struct stat before, after;
    struct head *head = &found->head;
    *head = (struct head){0};
    if (flock(roster->file, LOCK_EX) != 0 || fstat(roster->file, &before) != 0 ||
        pread(roster->file, head, sizeof *head, 0) < 0 || !write_head(roster, head) ||
        fstat(roster->file, &after) != 0)
        return false;
    head->folder[sizeof head->folder - 1] = '\0';
    found->is_linked = after.st_nlink > 0;
    found->untouched_seconds = difftime(after.st_mtime, before.st_mtime);
    head->age_seconds += found->untouched_seconds;
    return true;
}

static off_t own_place(const struct cli_roster *roster)
{
    return (off_t)sizeof(struct head) + roster->job.rank;
}

static bool is_of_earlier_job(const struct cli_roster *roster, const struct reading *found)
{
    const struct head *head = &found->head;
    char has_joined = 0;
    if (pread(roster->file, &has_joined, 1, own_place(roster)) == 1 && has_joined)
        return true;
    return head->joined && (found->untouched_seconds > STALE_SECONDS ||
                            (*head->folder && access(head->folder, F_OK) != 0));
}

/* Leaves this job's roster open and locked, or sets errno. An earlier job's is unlinked and not
 * cleared, since that job may be running still. */
static bool open_current(struct cli_roster *roster, struct head *head)
{
    for (;; close(roster->file)) {
        struct reading found;
        roster->file = open(roster->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (roster->file < 0 || !lock_and_read(roster, &found))
            return false;
        *head = found.head;
        if (found.is_linked && !is_of_earlier_job(roster, &found))
            return true;
        if (found.is_linked && unlink(roster->path) != 0)
            return false;
    }
}

static bool sign(struct cli_roster *roster, struct head *head)
{
    head->joined++;
    return pwrite(roster->file, "\1", 1, own_place(roster)) == 1 && write_head(roster, head) &&
           flock(roster->file, LOCK_UN) == 0;
}

static bool open_in(struct cli_roster *roster, const char *folder, struct head *head)
{
    if (asprintf(&roster->path, "%s/.job-%016" PRIx64, folder, roster->job.key) >= 0)
        return open_current(roster, head);
    roster->path = NULL;
    return false;
}

static void close_roster(struct cli_roster *roster)
{
    if (roster->file >= 0)
        close(roster->file);
    free(roster->path);
    *roster = (struct cli_roster){.job = roster->job, .file = -1};
}

static char *refuse(struct cli_roster *roster, int error)
{
    cli_fail("the ranks cannot agree on a folder under " CLI_RUNS_FOLDER "/ (%s): give one with -o",
             strerror(error));
    close_roster(roster);
    return NULL;
}

static char *share_new_folder(struct cli_roster *roster)
{
    struct head head;
    int error = lw_os_folder_create(CLI_RUNS_FOLDER);
    if (error || !open_in(roster, CLI_RUNS_FOLDER, &head))
        return refuse(roster, error ? error : errno);
    char *folder = cli_folder_create(*head.folder ? head.folder : NULL, false);
    if (!folder) {
        close_roster(roster);
        return NULL;
    }
    snprintf(head.folder, sizeof head.folder, "%s", folder);
    if (sign(roster, &head))
        return folder;
    error = errno;
    free(folder);
    return refuse(roster, error);
}

char *cli_roster_join(struct cli_roster *roster, const char *requested, bool append)
{
    *roster = (struct cli_roster){.job = lw_job_find(), .file = -1};
    bool has_others = roster->job.rank >= 0 && roster->job.size > 1;
    if (has_others && !requested && !append)
        return share_new_folder(roster);
    char *folder = cli_folder_create(requested, append);
    struct head head;
    if (has_others && folder && !(open_in(roster, folder, &head) && sign(roster, &head)))
        close_roster(roster);
    return folder;
}

bool cli_roster_leave(struct cli_roster *roster, bool failed)
{
    struct reading found;
    bool prints = roster->job.rank <= 0;
    if (roster->file >= 0 && lock_and_read(roster, &found)) {
        struct head head = found.head;
        bool is_last = ++head.ended >= head.joined && (head.joined >= roster->job.size ||
                                                       head.age_seconds >= LATEST_START_SECONDS);
        prints = !head.has_failed && (failed || is_last);
        head.has_failed |= failed;
        write_head(roster, &head);
        if (is_last && found.is_linked)
            unlink(roster->path);
    }
    close_roster(roster);
    return prints;
}
