/* Files of /proc and of control groups. An input is a letter that picks a file, and that file's
 * text. The other files are those of a sound machine. */
#include "harness.h"

#include "os/machine.h"
#include "os/oom.h"
#include "os/others.h"
#include "os/pss.h"

#include <string.h>

#define PID 4194303

/* seeds.py has them in the same order. */
static const struct {
    const char *path, *sound;
} files[] = {
    {"proc/4194303/stat", "1 (a) S 1 1 1 0 1 0 1 1 1 1 1 1 1 1 20 0 2 0 9"},
    {"proc/4194303/status", ""},
    {"proc/4194303/io", ""},
    {"proc/4194303/cmdline", ""},
    {"proc/4194303/smaps_rollup", ""},
    {"proc/4194303/task/4194303/children", ""},
    {"proc/thread-self/status", ""},
    {"proc/self/statm", ""},
    {"proc/stat", ""},
    {"proc/loadavg", ""},
    {"proc/cpuinfo", ""},
    {"proc/vmstat", ""},
    {"proc/thread-self/cgroup", "0::/job\n"},
    {"proc/thread-self/mountinfo", "1 1 0:1 / /cgroup rw - cgroup2 none rw\n"
                                   "2 1 0:2 / /cgroup rw - cgroup none rw,cpu,memory\n"},
    {"cgroup/job/cpu.max", "50000 100000\n"},
    {"cgroup/job/cpu.stat", ""},
    {"cgroup/job/memory.events", ""},
    {"cgroup/job/cgroup.procs", ""},
    {"proc/4194303/statm", ""},
    {"proc/4194303/maps", "0-40000 rw-s 0 0:1 2\n"},
    {"proc/4194303/pagemap", "1234567\xa0"
                             "1234567\x81"},
};

static void restore(size_t file)
{
    write_file(files[file].path, files[file].sound, strlen(files[file].sound));
}

static void make_tree(void)
{
    REQUIRE(lw_os_folder_create("proc/4194303/task/4194303") == 0 &&
            lw_os_folder_create("proc/thread-self") == 0 && lw_os_folder_create("proc/self") == 0 &&
            lw_os_folder_create("cgroup/job") == 0 && lw_os_set_root(".") == 0);
    for (size_t i = 0; i < LENGTH(files); i++)
        restore(i);
}

static void check_child(int64_t child, void *context)
{
    (void)context;
    REQUIRE(child > 0 && child < LW_PID_LIMIT);
}

static void read_processes(void)
{
    struct lw_os_other other;
    if (lw_os_other_read(PID, &other))
        REQUIRE(other.threads > 0 && other.memory.rss >= 0 && other.memory.high_water >= 0);
    char command[64];
    lw_os_other_command(PID, command, sizeof command);
    REQUIRE(memchr(command, '\0', sizeof command));
    lw_os_other_children(PID, 2, check_child, NULL);
    REQUIRE(lw_os_pss_read(PID) >= -1 && lw_os_rss_poll() >= -1 && lw_os_other_rss(PID) >= 0);
    struct lw_os_pss_subject twins[] = {{PID, 8192, 4096, -1}, {PID, 8192, 4096, -1}};
    lw_os_pss_estimate(twins, LENGTH(twins));
    REQUIRE(twins[0].pss >= -1 && twins[0].pss <= twins[0].rss);
}

static void read_machine(void)
{
    struct lw_os_machine machine;
    lw_os_machine_describe(&machine);
    REQUIRE(!(lw_os_load_average() < 0) && lw_os_system_cpu_read().busy >= -1);
    struct lw_os_quota quota;
    lw_os_quota_find(&quota);
    REQUIRE(quota.cores > 0 && lw_os_quota_throttled_ns(&quota) >= -1);
    struct lw_os_oom *oom = lw_os_oom_open(PID);
    struct lw_os_oom_kills kills = lw_os_oom_read(oom);
    REQUIRE(kills.in_group >= -1 && kills.in_system >= -1);
    lw_os_oom_close(oom);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_tree;
    if (!has_tree)
        make_tree();
    has_tree = true;
    size_t file = size ? (size_t)(data[0] - 'a') : SIZE_MAX;
    if (file >= LENGTH(files))
        return 0;
    write_file(files[file].path, data + 1, size - 1);
    read_processes();
    read_machine();
    restore(file);
    return 0;
}
