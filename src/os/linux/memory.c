#include "os/each_tick.h"
#include "os/linux/kept.h"
#include "os/linux/procfs.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    STATUS_BYTES = 2048
};

static int parse_status(const char *status, struct lw_os_rss *rss)
{
    int64_t now = lw_procfs_bytes(status, "VmRSS:");
    int64_t high_water = lw_procfs_bytes(status, "VmHWM:");
    if (now < 0 || high_water < 0)
        return ENOENT;
    int64_t of_files = lw_procfs_bytes(status, "RssFile:");
    *rss = (struct lw_os_rss){now, high_water, of_files > 0 ? of_files : 0};
    return 0;
}

/* Through this thread, since /proc/self shows no memory once the first thread has exited.
 * The list of the user's groups comes first, and can run to many kilobytes. */
int lw_os_rss_read(struct lw_os_rss *rss)
{
    char status[STATUS_BYTES];
    lw_procfs_read_from("/proc/thread-self/status", "\nVm", status, sizeof status);
    return parse_status(status, rss);
}

int lw_os_rss_poll_mark(struct lw_os_rss *rss)
{
    char status[STATUS_BYTES];
    size_t length = lw_kept_read(LW_KEPT_STATUS, status, sizeof status);
    while (length && status[length - 1] != '\n') /* It was cut, perhaps in a figure. */
        status[--length] = '\0';
    return parse_status(status, rss) == 0 ? 0 : lw_os_rss_read(rss);
}

/* The second number, or 0. strtoll would bring in several pages of the C library. */
static int64_t resident_pages(const char *statm)
{
    while (*statm && *statm++ != ' ') {
    }
    int64_t pages = 0;
    for (; *statm >= '0' && *statm <= '9' && pages <= LW_PROCFS_MOST_BYTES; statm++)
        pages = pages * 10 + (*statm - '0');
    return pages;
}

LW_EACH_TICK int64_t lw_os_rss_poll(void)
{
    static int64_t page_bytes;
    if (!page_bytes)
        page_bytes = sysconf(_SC_PAGESIZE);
    char statm[128];
    lw_kept_read(LW_KEPT_STATM, statm, sizeof statm);
    int64_t pages = resident_pages(statm);
    if (pages > 0 && pages <= LW_PROCFS_MOST_BYTES / page_bytes)
        return pages * page_bytes;
    struct lw_os_rss rss; /* The first thread has exited. */
    return lw_os_rss_read(&rss) == 0 ? rss.now : -1;
}

/* ru_maxrss also remembers the program that the process ran before its exec. */
int64_t lw_os_rss_mark_bound(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? (int64_t)usage.ru_maxrss * 1024 : -1;
}

int lw_os_rss_reset_peak(void)
{
    int file = lw_procfs_open("/proc/thread-self/clear_refs", O_WRONLY);
    if (file < 0)
        return errno;
    int error = write(file, "5", 1) == 1 ? 0 : errno;
    close(file);
    return error;
}

struct sum {
    const char *key;
    int64_t bytes;
};

static bool add_line(char *line, void *context)
{
    struct sum *sum = context;
    int64_t bytes = line[0] == sum->key[0] ? lw_procfs_bytes(line, sum->key) : -1;
    if (bytes >= 0)
        sum->bytes = (sum->bytes < 0 ? 0 : sum->bytes) + bytes;
    return sum->bytes <= LW_PROCFS_MOST_BYTES;
}

static int64_t sum_mappings(int64_t pid, const char *key)
{
    char path[LW_PROCFS_PATH_BYTES];
    struct sum sum = {key, -1};
    int error = lw_procfs_lines(lw_procfs_path(path, pid, "smaps_rollup"), add_line, &sum);
    if (error == ENOENT) /* Before Linux 4.14. */
        error = lw_procfs_lines(lw_procfs_path(path, pid, "smaps"), add_line, &sum);
    return error || sum.bytes > LW_PROCFS_MOST_BYTES ? -1 : sum.bytes;
}

int64_t lw_os_pss_read(int64_t pid)
{
    return sum_mappings(pid, "Pss:");
}

int64_t lw_os_rss_count(int64_t pid)
{
    return sum_mappings(pid, "Rss:");
}
