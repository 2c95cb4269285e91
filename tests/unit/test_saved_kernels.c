/* CPU and memory readings from procfs and cgroup trees as other kernels and containers have them.
 */
#include "support/support.h"

#include "os/linux/cgroup.h"
#include "os/others.h"

#include <math.h>
#include <sched.h>

#define V2_MOUNT "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"

static void save(const char *path, const char *text)
{
    char full[256];
    snprintf(full, sizeof full, "root%s", path);
    char *slash = strrchr(full, '/');
    *slash = '\0';
    assert_int_equal(lw_os_folder_create(full), 0);
    *slash = '/';
    FILE *file = fopen(full, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    assert_int_equal(lw_os_set_root("root"), 0);
}

/* The file changes while half a core is used. */
static lapwing_cpu_usage across(int64_t ns, const char *path, const char *before, const char *after)
{
    save(path, before);
    spend_on_cores(2 * SECOND, 0); /* Until the quota is looked for again. */
    lapwing_cpu_mark from = lapwing_cpu_now();
    spend_on_cores(ns / 2, 1);
    spend_on_cores(ns / 2, 0);
    save(path, after);
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    assert_int_equal(lapwing_cpu_between(&from, NULL, &usage), 0);
    return usage;
}

static lapwing_cpu_usage system_across(const char *before, const char *after)
{
    return across(SECOND, "/proc/stat", before, after);
}

static void iowait_is_idle_steal_is_apart_and_guests_count_once(void)
{
    lapwing_cpu_usage usage = system_across("cpu  100 0 0 500 70 0 0 5 80 0\ncpu0 1 1 1 1\n",
                                            "cpu  120 5 3 560 100 1 1 85 95 2\ncpu0 9 9 9 9\n");
    assert_true(usage.system_utilization == 30.0 / 120 && usage.system_steal == 80.0 / 200);
    assert_null(usage.system_unknown);
    assert_null(usage.steal_unknown);
    assert_true(usage.cores == 0.5);
}

static void an_old_kernel_has_fewer_columns(void)
{
    lapwing_cpu_usage usage = system_across("cpu  10 0 0 10\n77 1\n", "cpu  40 0 10 70\n99 1\n");
    assert_true(usage.system_utilization == 0.4 && isnan(usage.system_steal));
    assert_contains(usage.steal_unknown, "does not count");
    assert_int_equal(usage.read_bytes, LAPWING_UNKNOWN);
    assert_contains(usage.io_unknown, "does not count");
    assert_int_equal(usage.throttled_ns, LAPWING_UNKNOWN);
    assert_contains(usage.throttled_unknown, "cgroup");
}

static void counters_that_go_backwards_give_no_wrong_figure(void)
{
    const char *before = "cpu  100 0 0 500 70 0 0 900\n";
    assert_true(system_across(before, "cpu  150 0 0 580 40 0 0 900\n").system_utilization == 0.5);
    assert_true(system_across(before, "cpu  200 0 0 500 69 0 0 900\n").system_utilization == 1);
    lapwing_cpu_usage migrated = system_across(before, "cpu  150 0 0 550 70 0 0 3\n");
    assert_true(migrated.system_utilization == 0.5 && isnan(migrated.system_steal));
    assert_contains(migrated.steal_unknown, "backwards");
    lapwing_cpu_usage unplugged = system_across(before, "cpu  150 0 0 300 70 0 0 900\n");
    assert_true(isnan(unplugged.system_utilization));
    assert_contains(unplugged.system_unknown, "backwards");
}

static void what_the_tick_cannot_resolve_is_unknown(void)
{
    const char *before = "cpu  100 0 0 500 0 0 0 0\n";
    lapwing_cpu_usage brief =
        across(3 * MILLISECOND, "/proc/stat", before, "cpu  101 0 0 500 0 0 0 0\n");
    assert_true(isnan(brief.system_utilization) && brief.cores == 0.5);
    assert_contains(brief.system_unknown, "too short");
    assert_contains(system_across(before, before).system_unknown, "did not move");
    assert_contains(system_across("", "intr 5\n").system_unknown, "no CPU figures");
    lapwing_cpu_usage instant = across(0, "/proc/stat", before, before);
    assert_true(isnan(instant.cores) && isnan(instant.utilization));
    assert_contains(instant.cores_unknown, "too short");
}

static void the_tightest_version_2_quota_holds(void)
{
    save("/proc/thread-self/cgroup", "0::/pods/a:b c/worker\n");
    save("/proc/thread-self/mountinfo", "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n" V2_MOUNT);
    save("/sys/fs/cgroup/pods/cpu.max", "max 100000\n");
    save("/sys/fs/cgroup/pods/a:b c/cpu.max", "40000 50000\n");
    save("/sys/fs/cgroup/pods/a:b c/worker/cpu.max", "400000 100000\n");
    const char *counters = "/sys/fs/cgroup/pods/a:b c/cpu.stat";
    lapwing_cpu_usage usage = across(SECOND, counters, "nr_throttled 1\nthrottled_usec 500\n",
                                     "nr_throttled 4\nthrottled_usec 7500\n");
    assert_true(usage.allowed_cores == 0.8 && usage.utilization == 0.5 / 0.8);
    assert_int_equal(usage.throttled_ns, 7 * MILLISECOND);
    usage = across(SECOND, counters, "throttled_usec 500\n", "throttled_usec 0\n");
    assert_int_equal(usage.throttled_ns, LAPWING_UNKNOWN);
    assert_contains(usage.throttled_unknown, "backwards");
    usage = across(SECOND, "/sys/fs/cgroup/pods/cpu.max", "10000 100000\n", "max 100000\n");
    assert_int_equal(usage.throttled_ns, LAPWING_UNKNOWN);
}

static void a_version_1_container_sees_only_its_own_group(void)
{
    char mounts[12000];
    snprintf(mounts, sizeof mounts,
             "1 0 0:1 / / rw - overlay overlay rw,lowerdir=%09000d\n"
             "2 1 0:2 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
             "3 1 0:3 /docker/ab /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
             "4 1 0:4 /docker/ab /my\\040groups/cpu ro master:5 - cgroup cgroup rw,cpuacct,cpu\n"
             "5 1 0:4 /docker/a /elsewhere ro - cgroup cgroup rw,cpuacct,cpu",
             0);
    save("/proc/thread-self/mountinfo", mounts);
    save("/proc/thread-self/cgroup", "0::/\n5:cpuset:/docker/ab\n4:cpuacct,cpu:/docker/ab\n");
    save("/my groups/cpu/cpu.cfs_quota_us", "25000\n");
    save("/my groups/cpu/cpu.cfs_period_us", "100000\n");
    lapwing_cpu_usage usage =
        across(SECOND, "/my groups/cpu/cpu.stat", "throttled_time 5\n", "throttled_time 1005\n");
    assert_true(usage.allowed_cores == 0.25);
    assert_int_equal(usage.throttled_ns, 1000);

    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    usage = across(SECOND, "/my groups/cpu/cpu.cfs_quota_us", "-1\n", "-1\n");
    assert_true(usage.allowed_cores == CPU_COUNT(&allowed));
    assert_int_equal(usage.throttled_ns, 0);
}

static void a_group_outside_the_namespace_is_not_found(void)
{
    struct lw_cgroup group;
    save("/proc/thread-self/mountinfo", V2_MOUNT);
    save("/proc/thread-self/cgroup", "0::/../other\n");
    assert_false(lw_cgroup_find(0, "cpu", &group));
    save("/proc/thread-self/cgroup", "0::/\n");
    assert_true(lw_cgroup_find(0, "cpu", &group));
    assert_string_equal(group.folder, "/sys/fs/cgroup");
    assert_false(lw_cgroup_ascend(&group));
}

static void pss_is_that_key_alone_and_summed_on_an_old_kernel(void)
{
    save("/proc/7/smaps", "00400000-0040b000 r-xp 0 08:01 1 /bin/Pss: 9\nRss: 40 kB\nPss: 12 kB\n"
                          "SwapPss: 100 kB\n0060a000-0060b000 rw-p 0 00:00 0\nPss: 4 kB\n");
    assert_int_equal(lw_os_pss_read(7), 16 * 1024);
    save("/proc/7/smaps_rollup", "Rss: 900 kB\nPss: 300 kB\nPss_Dirty: 200 kB\nPss_Anon: 8 kB\n");
    assert_int_equal(lw_os_pss_read(7), 300 * 1024);
    save("/proc/7/smaps_rollup", "");
    assert_int_equal(lw_os_pss_read(7), -1);
    assert_int_equal(lw_os_pss_read(8), -1);
}

static void figures_that_no_machine_has_are_unknown(void)
{
    const char *huge = "\nVmHWM: 18446744073709551612 kB\nVmRSS: 18446744073709551612 kB\n";
    save("/proc/thread-self/status", huge);
    save("/proc/self/statm", "1 4611686018427387903 1\n");
    assert_int_equal(lw_os_rss_poll(), -1);
    assert_int_equal(lapwing_memory_hwm_bytes(), LAPWING_UNKNOWN);
    save("/proc/4194303/smaps", "Pss: 140737488355328 kB\nPss: 140737488355328 kB\n");
    assert_int_equal(lw_os_pss_read(4194303), -1);
    save("/proc/4194303/status", huge);
    save("/proc/4194303/stat", "1 (a) S 1 1 1 0 1 0 1 1 1 1 1 1 9223372036854775807 -9 20 0 1 0 9");
    struct lw_os_other other;
    assert_true(lw_os_other_read(4194303, &other));
    assert_int_equal(other.memory.rss, 0);
    assert_int_equal(other.reaped.user_ns, 0);
    assert_int_equal(other.reaped.system_ns, 0);
}

static void without_procfs_memory_is_unknown_and_not_zero(void)
{
    save("/empty", "");
    assert_int_equal(lapwing_memory_rss_bytes(), LAPWING_UNKNOWN);
    assert_int_equal(lapwing_memory_hwm_bytes(), LAPWING_UNKNOWN);
    assert_int_equal(lapwing_memory_pss_bytes(), LAPWING_UNKNOWN);
    {
        LAPWING_PHASE("load");
    }
    assert_true(isnan(capture()->phases[0].hwm.end.value));
    assert_contains(profile()->phases[0].hwm.end.unknown, "no memory figures");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(iowait_is_idle_steal_is_apart_and_guests_count_once),
        FAKE_CLOCK_TEST(an_old_kernel_has_fewer_columns),
        FAKE_CLOCK_TEST(counters_that_go_backwards_give_no_wrong_figure),
        FAKE_CLOCK_TEST(what_the_tick_cannot_resolve_is_unknown),
        FAKE_CLOCK_TEST(the_tightest_version_2_quota_holds),
        FAKE_CLOCK_TEST(a_version_1_container_sees_only_its_own_group),
        FAKE_CLOCK_TEST(a_group_outside_the_namespace_is_not_found),
        FAKE_CLOCK_TEST(pss_is_that_key_alone_and_summed_on_an_old_kernel),
        FAKE_CLOCK_TEST(figures_that_no_machine_has_are_unknown),
        FAKE_CLOCK_TEST(without_procfs_memory_is_unknown_and_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
