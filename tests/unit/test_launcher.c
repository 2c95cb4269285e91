/* A launcher's judgement: blaming the OOM killer, from saved trees, and pacing its samples. */
#include "support/support.h"

#include "cli/launch/process_tree/oom_watch.h"
#include "cli/launch/process_tree/pace.h"

#include <signal.h>

#define COMMAND_PID 20
#define GIBIBYTE (1024 * MEBIBYTE)

static void save(const char *path, const char *text)
{
    char folder[LW_PATH_BYTES];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    assert_int_equal(lw_os_folder_create(folder), 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int version;

static void save_kills(int in_group, int in_system)
{
    char text[128];
    snprintf(text, sizeof text, "oom_kill_disable 0\noom_group_kill 9\noom_kill %d\n", in_group);
    save(version == 1 ? "cg/job/memory.oom_control" : "cg/job/memory.events", text);
    snprintf(text, sizeof text, "pgfault 5\noom_kill %d\nnuma_hit 1\n", in_system);
    save("proc/vmstat", text);
}

static struct cli_oom_watch watch_job(int cgroup_version)
{
    version = cgroup_version;
    save("proc/thread-self/cgroup", version == 1 ? "4:memory:/job\n0::/\n" : "0::/job\n");
    save("proc/thread-self/mountinfo", version == 1 ? "3 2 0:9 / /cg rw - cgroup cgroup rw,memory\n"
                                                    : "3 2 0:9 / /cg rw - cgroup2 cgroup2 rw\n");
    save("cg/job/cgroup.procs", "7\n19\n20\n");
    save_kills(3, 50);
    assert_int_equal(lw_os_set_root("."), 0);
    struct cli_oom_watch watch;
    cli_oom_watch_open(&watch, COMMAND_PID, 0);
    return watch;
}

static void each_kind_of_evidence_gets_its_verdict(void)
{
    static const struct {
        int in_group, in_system, exit_status, signal;
        const char *survivors;
        enum lw_oom verdict;
    } cases[] = {
        {4, 51, -1, SIGKILL, "19\n7\n", LW_OOM_YES},
        {4, 51, -1, SIGKILL, "19\n", LW_OOM_PROBABLY},    /* The victim may have been process 7. */
        {5, 52, -1, SIGKILL, "7\n19\n", LW_OOM_PROBABLY}, /* Or two of the command's children. */
        {3, 51, -1, SIGKILL, "7\n19\n", LW_OOM_PROBABLY},
        {4, 51, 137, 0, "7\n19\n", LW_OOM_PROBABLY},
        {3, 50, -1, SIGKILL, "7\n19\n", LW_OOM_NO},
        {0, 0, -1, SIGKILL, "7\n19\n", LW_OOM_NO}, /* The counters went backwards. */
        {4, 51, -1, SIGTERM, "7\n19\n", LW_OOM_NO},
        {4, 51, 0, 0, "7\n19\n", LW_OOM_NO},
    };
    for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
        struct cli_oom_watch watch = watch_job(1 + (int)(i % 2));
        save_kills(cases[i / 2].in_group, cases[i / 2].in_system);
        save("cg/job/cgroup.procs", cases[i / 2].survivors);
        assert_int_equal(
            cli_oom_watch_judge(&watch, SECOND, cases[i / 2].exit_status, cases[i / 2].signal),
            cases[i / 2].verdict);
        cli_oom_watch_close(&watch);
    }
}

static void an_old_kill_is_counted_and_not_blamed(void)
{
    struct cli_oom_watch watch = watch_job(2);
    save_kills(4, 51);
    cli_oom_watch_poll(&watch, 2 * SECOND);
    assert_int_equal(cli_oom_watch_judge(&watch, 3600 * SECOND, -1, SIGKILL), LW_OOM_NO);
    assert_int_equal(cli_oom_watch_kills(&watch), 1);
    cli_oom_watch_close(&watch);
}

static void a_kernel_that_counts_no_kills_leaves_it_unknown(void)
{
    save("proc/vmstat", "pgfault 5\n");
    assert_int_equal(lw_os_set_root("."), 0);
    struct cli_oom_watch watch;
    cli_oom_watch_open(&watch, COMMAND_PID, 0);
    assert_int_equal(cli_oom_watch_judge(&watch, SECOND, -1, SIGKILL), LW_OOM_UNKNOWN);
    assert_int_equal(cli_oom_watch_judge(&watch, SECOND, 1, 0), LW_OOM_NO);
    assert_int_equal(cli_oom_watch_kills(&watch), -1);
    cli_oom_watch_close(&watch);
}

static void scans_start_early_and_stay_within_their_budget(void)
{
    const int64_t interval = 50 * MILLISECOND;
    assert_int_equal(cli_pace_scan_gap(interval, 0, 0), MILLISECOND);
    assert_int_equal(cli_pace_scan_gap(interval, SECOND, 100 * MICROSECOND), interval);
    assert_int_equal(cli_pace_scan_gap(interval, SECOND, 20 * MILLISECOND), 2 * SECOND);
}

/* The tree grows by 2 GiB a second to `peak`, and a pass costs 6 ms for each GiB. */
static void check_pss_pace(int64_t peak)
{
    const int64_t gap = 50 * MILLISECOND;
    struct cli_pss_pace pace = {0};
    int64_t rss = 0, reached_ns = 0, seen_ns = 0;
    for (int64_t now = gap; now < 600 * SECOND; now += gap) {
        int64_t grown = peak - rss < GIBIBYTE / 10 ? peak - rss : GIBIBYTE / 10;
        rss += grown;
        reached_ns = grown ? now : reached_ns;
        int64_t cost = rss / MEBIBYTE * 6 * MICROSECOND;
        if (!cli_pace_wants_pss(&pace, now, rss, grown))
            continue;
        cli_pace_took_pss(&pace, rss, cost);
        seen_ns = !seen_ns && rss == peak ? now : seen_ns;
        assert_true(pace.spent_ns <= now / 300 + 30 * MILLISECOND + cost);
    }
    assert_in_range(seen_ns, reached_ns, reached_ns + gap);
}

static void pss_is_read_where_growth_ends_and_stays_within_its_budget(void)
{
    for (int64_t peak = 64 * MEBIBYTE; peak <= 256 * GIBIBYTE; peak *= 4)
        check_pss_pace(peak);
}

/* One busy core, whose clock lags by up to a 4 ms tick. One scan in five is held up for 40 ms. */
static void check_cpu_points(int64_t end_ns)
{
    struct cli_cpu_pace pace = {0};
    int64_t covered_ns = 0;
    for (int64_t now = MILLISECOND, scans = 1; now < end_ns; now += 3 * MILLISECOND, scans++) {
        int64_t blur = scans % 5 ? 0 : 40 * MILLISECOND;
        int64_t used = now + blur - (now + blur) % (4 * MILLISECOND);
        struct lw_series_point point =
            cli_pace_cpu_point(&pace, (struct cli_cpu_reading){now, blur, used});
        if (point.covered_ns > 0)
            assert_near(point.max, 1, 0.06);
        covered_ns += point.covered_ns;
        now += blur;
    }
    struct lw_series_point last =
        cli_pace_last_cpu_point(&pace, (struct cli_cpu_reading){end_ns, 0, end_ns});
    assert_near(last.max, 1, 0.06);
    assert_int_equal(covered_ns + last.covered_ns, end_ns);
    assert_true(last.covered_ns < SECOND / 2);
}

static void coarse_clocks_late_scans_and_a_last_sliver_give_no_false_peak(void)
{
    for (int64_t end_ns = MILLISECOND / 2; end_ns < 2 * SECOND; end_ns += MILLISECOND)
        check_cpu_points(end_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(each_kind_of_evidence_gets_its_verdict),
        REAL_CLOCK_TEST(an_old_kill_is_counted_and_not_blamed),
        REAL_CLOCK_TEST(a_kernel_that_counts_no_kills_leaves_it_unknown),
        REAL_CLOCK_TEST(scans_start_early_and_stay_within_their_budget),
        REAL_CLOCK_TEST(pss_is_read_where_growth_ends_and_stays_within_its_budget),
        REAL_CLOCK_TEST(coarse_clocks_late_scans_and_a_last_sliver_give_no_false_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
