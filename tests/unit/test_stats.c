/* Named stats: adding to them and reading them. */
#include "support/stats.h"

#include "record/stat.h"
#include "stats/histogram.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

static void a_name_means_one_stat_in_each_set(void)
{
    char name[] = "load";
    lapwing_stat *global = lapwing_stat_get(NULL, name);
    lapwing_stat *disk = lapwing_stat_get("disk", name);
    name[0] = 'r';
    assert_ptr_equal(lapwing_stat_get("", "load"), global);
    assert_ptr_equal(lapwing_stat_get("disk", "load"), disk);
    lapwing_stat_add_duration(global, 1);
    lapwing_stat_add_duration(disk, 20);
    lapwing_stat_add_duration(lapwing_stat_get("load", "disk"), 300);
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "disk.load"), 4000);
    assert_stat("", "load", 1, 1);
    assert_stat("disk", "load", 1, 20);
    assert_stat("load", "disk", 1, 300);
    assert_stat(NULL, "disk.load", 1, 4000);
    assert_false(stat_is_known(NULL, "disk"));
    assert_false(stat_is_known("disk", "road"));
    assert_false(stat_is_known("net", "load"));
    assert_tree("");
}

static void an_empty_stat_has_unknown_figures(void)
{
    lapwing_stat_get("set", "empty");
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    assert_int_equal(lapwing_stat_read("set", "empty", &figures), 0);
    assert_true(figures.count == 0 && figures.total == 0);
    assert_true(isnan(figures.mean) && isnan(figures.min) && isnan(figures.p50));
    assert_int_equal(lapwing_stat_read("set", NULL, &figures), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_stat_read("set", "empty", NULL), LAPWING_ERROR_ARGUMENT);
    figures.size = 0;
    assert_int_equal(lapwing_stat_read("set", "empty", &figures), LAPWING_ERROR_ARGUMENT);
}

static void durations_are_nanoseconds_on_any_clock(void)
{
    lapwing_stat *wait = lapwing_stat_get(NULL, "wait");
    for (int i = 0; i < 1000; i++)
        lapwing_stat_add_duration(wait, (i * 7 % 1000 + 1) * MICROSECOND);
    assert_stat(NULL, "wait", 1000, 500500 * MICROSECOND);
    lapwing_stat_figures figures = read_stat(NULL, "wait");
    assert_false(figures.of_values || figures.estimated);
    assert_true(figures.min == 1000 && figures.mean == 500500 && figures.max == 1000000);
    assert_near(figures.p50, 500000, 0.02);
    assert_near(figures.p90, 900000, 0.02);
    assert_near(figures.p99, 990000, 0.02);
}

static void values_may_have_any_sign_and_size(void)
{
    const double scales[] = {1, -1, 0x1p-30, 0x1p40, -0x1p40};
    for (size_t i = 0; i < LENGTH(scales); i++) {
        for (int step = 0; step < 999; step++)
            lapwing_stat_add_value(lapwing_stat_get(NULL, "loss"), scales[i] * (step % 9 + 1));
        assert_stat(NULL, "loss", 999, 999 * 5 * scales[i]);
        lapwing_stat_figures figures = read_stat(NULL, "loss");
        assert_true(figures.of_values);
        assert_near(figures.min, fmin(scales[i], 9 * scales[i]), 0);
        assert_near(figures.max, fmax(scales[i], 9 * scales[i]), 0);
        assert_near(figures.p50, 5 * scales[i], 0.02);
        assert_warnings("");
        assert_int_equal(lapwing_stat_reset(NULL, "loss"), 0);
    }
}

static void add_largest_value(void)
{
    lapwing_stat_add_value(lapwing_stat_get(NULL, "huge"), DBL_MAX);
}

static void a_sum_past_the_largest_double_is_unknown(void)
{
    add_largest_value();
    assert_stat(NULL, "huge", 1, DBL_MAX);
    run_thread(add_largest_value);
    assert_true(isnan(read_stat(NULL, "huge").total));
    add_largest_value();
    lapwing_stat_figures figures = read_stat(NULL, "huge");
    assert_true(figures.count == 3 && figures.max == DBL_MAX && isnan(figures.total));
}

static void bad_samples_are_left_out_with_a_warning(void)
{
    lapwing_stat *value = lapwing_stat_get(NULL, "value");
    lapwing_stat *time = lapwing_stat_get(NULL, "time");
    for (int i = 0; i < 3; i++) {
        lapwing_stat_add_value(value, NAN);
        lapwing_stat_add_value(value, -INFINITY);
        lapwing_stat_add_value(value, 2);
        lapwing_stat_add_duration(time, -1);
        lapwing_stat_add_duration(time, INT64_MIN);
        lapwing_stat_add_interval(time, 10, 9);
        lapwing_stat_add_interval(time, INT64_MIN, INT64_MAX);
        lapwing_stat_add_duration(time, 0);
    }
    assert_stat(NULL, "value", 3, 6);
    assert_stat(NULL, "time", 3, 0);
    assert_contains(warning("bad_value"), "18");
}

static void durations_and_values_never_add_up(void)
{
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "both"), 5);
    lapwing_stat_add_value(lapwing_stat_get(NULL, "both"), 7);
    assert_stat(NULL, "both", 1, 5);
    assert_warnings("mixed_stat");
}

static atomic_int workers;

static void work(void)
{
    int number = ++workers;
    char name[16];
    snprintf(name, sizeof name, "worker %d", number);
    prctl(PR_SET_NAME, name);
    for (int i = 0; i < 1000; i++)
        lapwing_stat_add_value(lapwing_stat_get("pool", "work"), number);
    lapwing_stat_add_value(lapwing_stat_get("ids", name), gettid());
}

static void each_thread_has_a_row_and_folded_ones_share_the_last(void)
{
    set_setting("LAPWING_KEEP_THREADS", "2");
    lapwing_stat_get("pool", "work");
    for (int i = 0; i < 4; i++)
        run_thread(work);
    assert_stat("pool", "work", 4000, 10000);
    lapwing_stat_figures row = LAPWING_INIT(lapwing_stat_figures);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(lapwing_profile_stat_thread_at(profile(), "pool", "work", i, &row), 0);
        assert_near(row.total, strcmp(row.thread_name, "worker 1") == 0 ? 1000 : 2000, 0);
        assert_near(row.thread_id, read_stat("ids", row.thread_name).total, 0);
    }
    assert_int_equal(lapwing_profile_stat_thread_at(profile(), "pool", "work", 2, &row), 0);
    assert_true(row.thread_id == 0 && row.count == 2000 && row.min == 3 && row.max == 4);
    assert_int_equal(lapwing_profile_stat_thread_at(profile(), "pool", "work", 3, &row),
                     LAPWING_ERROR_NOT_FOUND);
}

enum {
    MANY = 3 * LW_RECENT_STATS
};

static const char *numbered(int number)
{
    static _Thread_local char name[16];
    snprintf(name, sizeof name, "op.%d", number);
    return name;
}

static void use_many(void)
{
    for (int i = 0; i < 3 * MANY; i++)
        lapwing_stat_add_duration(lapwing_stat_get("ops", numbered(i % MANY)), i % MANY);
}

static void threads_that_race_to_create_many_stats_keep_them_apart(void)
{
    pthread_t threads[4];
    for (size_t i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(use_many);
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
    assert_int_equal(capture()->stat_count, MANY);
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    for (int i = 0; i < MANY; i++) {
        assert_int_equal(lapwing_profile_stat(profile(), "ops", numbered(i), &figures), 0);
        assert_true(figures.count == 12 && figures.total == 12 * i);
    }
}

static void a_full_recorder_keeps_the_stats_that_it_has(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    lapwing_stat *first = lapwing_stat_get(NULL, "first");
    for (int i = 0; i < 20000; i++)
        lapwing_stat_add_duration(lapwing_stat_get("ops", numbered(i)), 1);
    assert_null(lapwing_stat_get("ops", numbered(20000)));
    lapwing_stat_add_duration(first, 7);
    assert_stat(NULL, "first", 1, 7);
    assert_true(profile()->warning_count > 0);
}

static void descend(int depth)
{
    LAPWING_SCOPE("visit");
    spend(10);
    LAPWING_SCOPE("between");
    if (depth > 1)
        descend(depth - 1);
}

static void descend_three(void)
{
    descend(3);
}

static void a_scope_reads_as_its_flat_total(void)
{
    descend_three();
    run_thread(descend_three);
    LAPWING_SCOPE("open");
    descend(1);
    lapwing_stat_figures visit = read_stat(NULL, "visit");
    assert_int_equal(visit.count, 7);
    assert_true(fabs(visit.total - (double)flat("visit").total_ns) <= 1);
    assert_int_equal(read_stat(NULL, "open").open, 1);
    if (!clock_is_fake())
        return;
    assert_stat(NULL, "visit", 7, 70);
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "visit"), 500);
    assert_stat(NULL, "visit", 8, 570);
}

static void add_longest_durations(void)
{
    for (int i = 0; i < 5; i++)
        lapwing_stat_add_duration(lapwing_stat_get(NULL, "aeon"), INT64_MAX);
}

static void a_total_carries_past_64_bits(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    add_longest_durations();
    assert_stat(NULL, "aeon", 5, 5 * 0x1p63);
    for (int i = 0; i < 3; i++)
        run_thread(add_longest_durations);
    assert_stat(NULL, "aeon", 20, 20 * 0x1p63);
    assert_near(read_stat(NULL, "aeon").p50, 0x1p63, 0.02);
}

/* Leaves 2^32 + 10 samples of 100 ns, and then one of 9,000. */
static void cross_32_bits(void)
{
    lapwing_stat *stat = lapwing_stat_get(NULL, "busy");
    lapwing_stat_add_duration(stat, 100);
    lapwing_stat_add_duration(stat, 100);
    struct lw_tally *tally = &lw_stat_node(lw_cursor(), stat, LW_NODE_DURATIONS)->tally;
    const lw_ref *pages = lw_at(tally->histogram[0]);
    uint32_t *counts = lw_at(pages[lw_integer_page(100)]);
    const uint64_t skipped = (1ULL << 32) - 12;
    counts[lw_integer_place_in_page(100)] += (uint32_t)skipped;
    tally->sequence += 2 * skipped;
    tally->total[0] += (2 * 100 + 1) * skipped;
    for (int i = 0; i < 20; i++)
        lapwing_stat_add_duration(stat, 100);
    lapwing_stat_add_duration(stat, 9000);
}

static void a_histogram_count_carries_past_32_bits(void)
{
    const uint64_t usual = (1ULL << 32) + 10;
    set_setting("LAPWING_KEEP_THREADS", "0");
    cross_32_bits();
    for (uint64_t threads = 1; threads <= 3; threads++) {
        assert_stat(NULL, "busy", threads * (usual + 1), threads * (usual * 100 + 9000));
        assert_near(read_stat(NULL, "busy").p99, 100, 0.02);
        run_thread(cross_32_bits);
    }
    lapwing_reset();
    for (int i = 0; i < 3; i++)
        lapwing_stat_add_duration(lapwing_stat_get(NULL, "busy"), i ? 5000 : 50);
    assert_near(read_stat(NULL, "busy").p50, 5000, 0.02);
}

static lapwing_stat *shared;

static void add_in_child(void)
{
    assert_false(stat_is_known("set", "shared"));
    lapwing_stat_add_duration(shared, 30);
    assert_stat("set", "shared", 1, 30);
}

static void add_around_a_fork(void)
{
    shared = lapwing_stat_get("set", "shared");
    lapwing_stat_add_duration(shared, 1);
    await_child(start_child(add_in_child));
    lapwing_stat_add_duration(shared, 2);
    assert_stat("set", "shared", 2, 3);
}

static void a_handle_outlives_a_fork_and_the_files_add_up(void)
{
    record_program(add_around_a_fork);
    const struct lw_stat *stat = lw_profile_find_stat(profile(), "set", "shared");
    assert_true(stat->summary.count == 3 && stat->summary.total == 33 && stat->thread_count == 2);
}

static void with_recording_off_every_call_is_harmless(void)
{
    set_setting("LAPWING_ENABLE", "0");
    lapwing_stat *stat = lapwing_stat_get("set", "name");
    assert_null(stat);
    lapwing_stat_add_duration(stat, 1);
    lapwing_stat_add_value(stat, 1);
    lapwing_stat_add_interval(stat, 1, 2);
    lapwing_span span = lapwing_span_begin(stat);
    lapwing_span_end(&span);
    lapwing_reset();
    assert_int_equal(lapwing_stat_reset("set", "name"), 0);
    assert_int_equal(lapwing_stat_remove("set", "name"), 0);
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    assert_int_equal(lapwing_stat_read("set", "name", &figures), LAPWING_ERROR_UNAVAILABLE);
    assert_int_equal(capture()->stat_count, 0);
}

static atomic_int signals;

static void add_in_handler(int number)
{
    (void)number;
    lapwing_stat_add_duration(shared, 3);
    signals++;
}

static void a_signal_handlers_sample_is_kept_or_counted_as_lost(void)
{
    shared = lapwing_stat_get(NULL, "shared");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = add_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    uint64_t added = 0;
    for (; signals < 200; added++)
        lapwing_stat_add_duration(shared, 3);
    signal(SIGALRM, SIG_IGN);
    added += (uint64_t)signals - lw_header->incidents[LW_INCIDENT_REENTERED];
    assert_stat(NULL, "shared", added, 3 * added);
}

static void errno_is_kept(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    errno = EDOM;
    use_many();
    lapwing_span span = lapwing_span_begin(lapwing_stat_get(NULL, "span"));
    lapwing_span_end(&span);
    assert_true(stat_is_known(NULL, "span"));
    assert_int_equal(lapwing_stat_remove("no such set", NULL), LAPWING_ERROR_NOT_FOUND);
    lapwing_reset();
    assert_int_equal(errno, EDOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(a_name_means_one_stat_in_each_set),
        REAL_CLOCK_TEST(an_empty_stat_has_unknown_figures),
        BOTH_CLOCKS_TEST(durations_are_nanoseconds_on_any_clock),
        REAL_CLOCK_TEST(values_may_have_any_sign_and_size),
        REAL_CLOCK_TEST(a_sum_past_the_largest_double_is_unknown),
        REAL_CLOCK_TEST(bad_samples_are_left_out_with_a_warning),
        REAL_CLOCK_TEST(durations_and_values_never_add_up),
        REAL_CLOCK_TEST(each_thread_has_a_row_and_folded_ones_share_the_last),
        REAL_CLOCK_TEST(threads_that_race_to_create_many_stats_keep_them_apart),
        REAL_CLOCK_TEST(a_full_recorder_keeps_the_stats_that_it_has),
        BOTH_CLOCKS_TEST(a_scope_reads_as_its_flat_total),
        REAL_CLOCK_TEST(a_total_carries_past_64_bits),
        REAL_CLOCK_TEST(a_histogram_count_carries_past_32_bits),
        REAL_CLOCK_TEST(a_handle_outlives_a_fork_and_the_files_add_up),
        REAL_CLOCK_TEST(with_recording_off_every_call_is_harmless),
        REAL_CLOCK_TEST(a_signal_handlers_sample_is_kept_or_counted_as_lost),
        REAL_CLOCK_TEST(errno_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
