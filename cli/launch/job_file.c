#include "cli/launch/job_file.h"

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
    /* A job file that nobody has touched for this long takes no more ranks: its job was killed. */
    STALE_SECONDS = 600
};

/* The file's start. A byte for each rank follows, which is 1 once it has joined. */
struct head {
    char folder[64];    /* If the job file chose it. */
    double age_seconds; /* Since the first rank joined. */
    uint32_t joined, ended;
    uint64_t has_failed;
};

/* A job file as it was found. */
struct reading {
    struct head head;
    bool is_linked;
    double untouched_seconds;
};

static bool write_head(const struct cli_job_file *job_file, const struct head *head)
{
    return pwrite(job_file->descriptor, head, sizeof *head, 0) == sizeof *head;
}

/* Hosts' clocks may disagree, so time is told by the file system's: by how far a write moves the
 * file's own stamp. */
static bool lock_and_read(const struct cli_job_file *job_file, struct reading *found)
{
    struct stat before, after;
    struct head *head = &found->head;
    *head = (struct head){0};
    if (flock(job_file->descriptor, LOCK_EX) != 0 || fstat(job_file->descriptor, &before) != 0 ||
        pread(job_file->descriptor, head, sizeof *head, 0) < 0 || !write_head(job_file, head) ||
        fstat(job_file->descriptor, &after) != 0)
        return false;
    head->folder[sizeof head->folder - 1] = '\0';
    found->is_linked = after.st_nlink > 0;
    found->untouched_seconds = difftime(after.st_mtime, before.st_mtime);
    head->age_seconds += found->untouched_seconds;
    return true;
}

static off_t own_place(const struct cli_job_file *job_file)
{
    return (off_t)sizeof(struct head) + job_file->job.rank;
}

static bool is_of_earlier_job(const struct cli_job_file *job_file, const struct reading *found)
{
    const struct head *head = &found->head;
    char has_joined = 0;
    if (pread(job_file->descriptor, &has_joined, 1, own_place(job_file)) == 1 && has_joined)
        return true;
    return head->joined && (found->untouched_seconds > STALE_SECONDS ||
                            (*head->folder && access(head->folder, F_OK) != 0));
}

/* Leaves this job's job file open and locked, or sets errno. An earlier job's is unlinked and not
 * cleared, since that job may be running still. */
static bool open_current(struct cli_job_file *job_file, struct head *head)
{
    for (;; close(job_file->descriptor)) {
        struct reading found;
        job_file->descriptor =
            open(job_file->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (job_file->descriptor < 0 || !lock_and_read(job_file, &found))
            return false;
        *head = found.head;
        if (found.is_linked && !is_of_earlier_job(job_file, &found))
            return true;
        if (found.is_linked && unlink(job_file->path) != 0)
            return false;
    }
}

static bool sign(struct cli_job_file *job_file, struct head *head)
{
    head->joined++;
    return pwrite(job_file->descriptor, "\1", 1, own_place(job_file)) == 1 &&
           write_head(job_file, head) && flock(job_file->descriptor, LOCK_UN) == 0;
}

static bool open_in(struct cli_job_file *job_file, const char *folder, struct head *head)
{
    if (asprintf(&job_file->path, "%s/.job-%016" PRIx64, folder, job_file->job.key) >= 0)
        return open_current(job_file, head);
    job_file->path = NULL;
    return false;
}

static void close_job_file(struct cli_job_file *job_file)
{
    if (job_file->descriptor >= 0)
        close(job_file->descriptor);
    free(job_file->path);
    *job_file = (struct cli_job_file){.job = job_file->job, .descriptor = -1};
}

static char *refuse(struct cli_job_file *job_file, int error)
{
    cli_fail("the ranks cannot agree on a folder under " CLI_RUNS_FOLDER "/ (%s): give one with -o",
             strerror(error));
    close_job_file(job_file);
    return NULL;
}

static char *share_new_folder(struct cli_job_file *job_file)
{
    struct head head;
    int error = lw_os_folder_create(CLI_RUNS_FOLDER);
    if (error || !open_in(job_file, CLI_RUNS_FOLDER, &head))
        return refuse(job_file, error ? error : errno);
    char *folder = cli_folder_create(*head.folder ? head.folder : NULL, false);
    if (!folder) {
        close_job_file(job_file);
        return NULL;
    }
    snprintf(head.folder, sizeof head.folder, "%s", folder);
    if (sign(job_file, &head))
        return folder;
    error = errno;
    free(folder);
    return refuse(job_file, error);
}

char *cli_job_file_join(struct cli_job_file *job_file, const char *requested, bool append)
{
    *job_file = (struct cli_job_file){.job = lw_job_find(), .descriptor = -1};
    bool has_others = job_file->job.rank >= 0 && job_file->job.size > 1;
    if (has_others && !requested && !append)
        return share_new_folder(job_file);
    char *folder = cli_folder_create(requested, append);
    struct head head;
    if (has_others && folder && !(open_in(job_file, folder, &head) && sign(job_file, &head)))
        close_job_file(job_file);
    return folder;
}

bool cli_job_file_leave(struct cli_job_file *job_file, bool failed)
{
    struct reading found;
    bool prints = job_file->job.rank <= 0;
    if (job_file->descriptor >= 0 && lock_and_read(job_file, &found)) {
        struct head head = found.head;
        bool is_last = ++head.ended >= head.joined && (head.joined >= job_file->job.size ||
                                                       head.age_seconds >= LATEST_START_SECONDS);
        prints = !head.has_failed && (failed || is_last);
        head.has_failed |= failed;
        write_head(job_file, &head);
        if (is_last && found.is_linked)
            unlink(job_file->path);
    }
    close_job_file(job_file);
    return prints;
}
