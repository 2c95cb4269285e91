#include "os/others.h"

#include "os/linux/procfs.h"
#include "text/secrets.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Fields of /proc/PID/stat. */
enum {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10, /* Each of these four has that of the reaped children apart: */
    STAT_MAJOR_FAULTS = 12, /* for faults in the next field, */
    STAT_USER = 14,         /* and for times two further on. */
    STAT_SYSTEM = 15,
    STAT_THREADS = 20,
    STAT_START_TIME = 22,
    PF_FORKNOEXEC = 0x40
};

static int64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? (int64_t)time.tv_sec * 1000000000 + time.tv_nsec : -1;
}

static int64_t value_or_zero(const char *text, const char *key)
{
    int64_t value = lw_procfs_value(text, key);
    return value > 0 ? value : 0;
}

static int64_t bytes_or_zero(const char *text, const char *key)
{
    int64_t bytes = lw_procfs_bytes(text, key);
    return bytes > 0 ? bytes : 0;
}

static bool ignores_signal(const char *status, int number)
{
    const char *line = strstr(status, "\nSigIgn:");
    return line && strtoull(line + strlen("\nSigIgn:"), NULL, 16) >> (number - 1) & 1;
}

/* Also fills in what else the file says, unless `other` is null. */
static struct lw_os_footprint read_status(int64_t id, struct lw_os_other *other)
{
    char path[LW_PROCFS_PATH_BYTES];
    char status[8192];
    lw_procfs_read_from(lw_procfs_path(path, id, "status"), "\nVm", status, sizeof status);
    if (other) {
        other->own.voluntary_switches = value_or_zero(status, "voluntary_ctxt_switches:");
        other->own.involuntary_switches = value_or_zero(status, "nonvoluntary_ctxt_switches:");
        other->ignores_children = ignores_signal(status, SIGCHLD);
    }
    return (struct lw_os_footprint){.mapped = bytes_or_zero(status, "VmSize:"),
                                    .rss = bytes_or_zero(status, "VmRSS:"),
                                    .anonymous = bytes_or_zero(status, "RssAnon:"),
                                    .high_water = bytes_or_zero(status, "VmHWM:")};
}

struct lw_os_footprint lw_os_other_footprint(int64_t memory_id)
{
    return read_status(memory_id, NULL);
}

int64_t lw_os_other_rss(int64_t memory_id)
{
    char path[LW_PROCFS_PATH_BYTES];
    char statm[128];
    lw_procfs_read(lw_procfs_path(path, memory_id, "statm"), statm, sizeof statm);
    const char *resident = strchr(statm, ' ');
    int64_t pages = resident ? strtoll(resident, NULL, 10) : 0, page_bytes = sysconf(_SC_PAGESIZE);
    return pages > 0 && pages <= LW_PROCFS_MOST_BYTES / page_bytes ? pages * page_bytes : 0;
}

int64_t lw_os_other_born_wall_ns(const struct lw_os_other *other)
{
    int64_t tick_ns = lw_os_system_tick_ns(), up_ns = clock_ns(CLOCK_BOOTTIME);
    bool is_older = other->start_time >= 0 && other->start_time < up_ns / tick_ns;
    return lw_os_wall_ns() - (is_older ? up_ns - (other->start_time + 1) * tick_ns : 0);
}

/* 0 for a time too long to add to the other three. */
static int64_t stat_ns(const char *stat, int field)
{
    int64_t ticks = lw_procfs_stat_field(stat, field), tick_ns = lw_os_system_tick_ns();
    return ticks > 0 && ticks < INT64_MAX / 4 / tick_ns ? ticks * tick_ns : 0;
}

static struct lw_os_process_counts stat_work(const char *stat, bool of_children)
{
    return (struct lw_os_process_counts){
        .user_ns = stat_ns(stat, STAT_USER + 2 * of_children),
        .system_ns = stat_ns(stat, STAT_SYSTEM + 2 * of_children),
        .minor_faults = lw_procfs_stat_field(stat, STAT_MINOR_FAULTS + of_children),
        .major_faults = lw_procfs_stat_field(stat, STAT_MAJOR_FAULTS + of_children)};
}

int64_t lw_os_other_cpu_ns(int64_t pid)
{
    clockid_t clock;
    return clock_getcpuclockid((pid_t)pid, &clock) == 0 ? clock_ns(clock) : -1;
}

/* The times in `stat` are cut to 10 ms. The process's clock gives their sum in full. */
static void refine_times(int64_t pid, struct lw_os_process_counts *work)
{
    int64_t exact = lw_os_other_cpu_ns(pid);
    int64_t coarse = work->user_ns + work->system_ns;
    if (exact < coarse)
        return;
    work->system_ns =
        coarse ? (int64_t)((double)exact * (double)work->system_ns / (double)coarse) : 0;
    work->user_ns = exact - work->system_ns;
}

static void read_io(int64_t id, struct lw_os_process_counts *work)
{
    char path[LW_PROCFS_PATH_BYTES];
    char io[512];
    lw_procfs_read(lw_procfs_path(path, id, "io"), io, sizeof io);
    work->read_bytes = value_or_zero(io, "read_bytes:");
    work->written_bytes = value_or_zero(io, "write_bytes:");
}

static bool try_thread(int64_t thread, void *context)
{
    struct lw_os_other *other = context;
    other->memory_id = thread;
    other->memory = read_status(thread, NULL);
    return other->memory.mapped == 0;
}

bool lw_os_other_read(int64_t pid, struct lw_os_other *other)
{
    char path[LW_PROCFS_PATH_BYTES];
    char stat[1024];
    lw_procfs_read(lw_procfs_path(path, pid, "stat"), stat, sizeof stat);
    const char *name = strchr(stat, '(');
    const char *name_end = strrchr(stat, ')');
    int64_t threads = lw_procfs_stat_field(stat, STAT_THREADS);
    if (!name || threads <= 0)
        return false;
    *other = (struct lw_os_other){
        .parent_pid = lw_procfs_stat_field(stat, STAT_PARENT),
        .start_time = lw_procfs_stat_field(stat, STAT_START_TIME),
        .threads = threads,
        .memory_id = pid,
        .is_running = strncmp(name_end, ") R", 3) == 0 || strncmp(name_end, ") D", 3) == 0,
        .is_forked = lw_procfs_stat_field(stat, STAT_FLAGS) & PF_FORKNOEXEC,
        .own = stat_work(stat, false),
        .reaped = stat_work(stat, true)};
    snprintf(other->name, sizeof other->name, "%.*s", (int)(name_end - name - 1), name + 1);
    refine_times(pid, &other->own);
    other->memory = read_status(pid, other);
    /* The first thread shows no memory once it has exited, though the others run on. */
    if (other->memory.mapped == 0 && threads > 1)
        lw_procfs_numbers(lw_procfs_path(path, pid, "task"), try_thread, other);
    read_io(other->memory_id, &other->reaped);
    return true;
}

void lw_os_other_command(int64_t memory_id, char *text, size_t size)
{
    char path[LW_PROCFS_PATH_BYTES];
    size_t length = lw_procfs_read(lw_procfs_path(path, memory_id, "cmdline"), text, size);
    while (length > 0 && text[length - 1] == '\0')
        length--;
    lw_hide_secrets(text, length);
}

struct file_visitor {
    void (*visit)(const char *name, void *context);
    void *context;
};

/* A line is "FROM-TO rwxp OFFSET DEVICE INODE PATH". */
static bool visit_mapping(char *line, void *context)
{
    const struct file_visitor *visitor = context;
    const char *rights = strchr(line, ' '), *slash = strrchr(line, '/');
    if (rights && slash && slash - rights > 3 && rights[3] == 'x')
        visitor->visit(slash + 1, visitor->context);
    return true;
}

void lw_os_other_code_files(int64_t memory_id, void (*visit)(const char *name, void *context),
                            void *context)
{
    char path[LW_PROCFS_PATH_BYTES];
    lw_procfs_lines(lw_procfs_path(path, memory_id, "maps"), visit_mapping,
                    &(struct file_visitor){visit, context});
}

struct family {
    int64_t pid;
    void (*visit)(int64_t child, void *context);
    void *context;
    bool listed;
};

/* One line of any length, in which a space follows each pid. */
static bool visit_children_of(int64_t thread, void *context)
{
    struct family *family = context;
    char path[LW_PROCFS_PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%" PRId64 "/task/%" PRId64 "/children", family->pid, thread);
    int file = lw_procfs_open(path, O_RDONLY);
    if (file < 0)
        return true;
    family->listed = true;
    char text[4096];
    int64_t child = 0;
    for (ssize_t got; (got = read(file, text, sizeof text)) > 0;) {
        for (ssize_t i = 0; i < got; i++) {
            if (isdigit((unsigned char)text[i]) && child < LW_PID_LIMIT) {
                child = child * 10 + (text[i] - '0');
                continue;
            }
            if (child > 0 && child < LW_PID_LIMIT)
                family->visit(child, family->context);
            child = 0;
        }
    }
    close(file);
    return true;
}

bool lw_os_other_children(int64_t pid, int64_t threads, void (*visit)(int64_t child, void *context),
                          void *context)
{
    struct family family = {pid, visit, context, false};
    char path[LW_PROCFS_PATH_BYTES];
    if (threads == 1)
        visit_children_of(pid, &family);
    else
        lw_procfs_numbers(lw_procfs_path(path, pid, "task"), visit_children_of, &family);
    return family.listed;
}
