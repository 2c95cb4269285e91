/* Series in the recording: thinning, kills, forks and resets. */
#include "support/support.h"

#include "record/series.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP (10 * MILLISECOND)

static void add_step(struct lw_series_log series, double value)
{
    spend(STEP);
    lw_series_add(series, lapwing_now_ns(), STEP, value);
}

static void a_name_is_one_series_with_a_mean_over_time(void)
{
    struct lw_series_log series = lw_series_open("load", LW_SERIES_CORES);
    add_step(series, 4);
    add_step(series, NAN);
    add_step(series, LAPWING_UNKNOWN);
    spend(3 * STEP);
    lw_series_add(lw_series_open("load", LW_SERIES_CORES), lapwing_now_ns(), 3 * STEP, 0);
    lw_series_open("never sampled", LW_SERIES_BYTES);
    assert_int_equal(capture()->series_count, 1);
    const struct lw_series *read = profile()->series;
    assert_string_equal(read->unit, "cores");
    assert_int_equal(read->readings, 2);
    assert_true(read->mean == 1 && read->peak == 4);
    assert_int_equal(read->points[0].end_ns, STEP);
    assert_int_equal(read->points[1].end_ns, 6 * STEP);
}

static void a_long_run_stays_bounded_and_keeps_a_spike_in_its_place(void)
{
    const int64_t samples = 1000003, spike = 123457;
    struct lw_series_log series = lw_series_open("RSS", LW_SERIES_BYTES);
    double bytes = capture()->processes[0].recording_bytes;
    for (int64_t i = 1; i <= samples; i++)
        add_step(series, i == spike ? 1 + (double)samples : 1);
    const struct lw_series *read = capture()->series;
    assert_true(profile()->processes[0].recording_bytes == bytes);
    assert_int_equal(read->readings, samples);
    assert_in_range(read->point_count, LW_SERIES_POINTS / 2, LW_SERIES_POINTS);
    assert_near(read->mean, 2, 1e-9);
    int64_t reached = 0;
    for (size_t i = 0; i < read->point_count; i++) {
        const struct lw_point *point = &read->points[i];
        bool has_spike = reached < spike * STEP && spike * STEP <= point->end_ns;
        assert_true(point->max == (has_spike ? 1 + (double)samples : 1));
        assert_int_equal(point->end_ns - point->covered_ns, reached);
        assert_true(point->covered_ns == read->points[0].covered_ns || i + 1 == read->point_count);
        reached = point->end_ns;
    }
    assert_int_equal(reached, samples * STEP);
}

static int ready[2];

/* Resets keep it among its first thinnings, where most of its time goes to them. */
static void sample_for_ever(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    struct lw_series_log series = lw_series_open("count", LW_SERIES_BYTES);
    assert_int_equal(write(ready[1], "", 1), 1);
    for (;; lw_series_reset())
        for (int i = 1; i <= 5000; i++)
            add_step(series, i);
}

static void a_kill_at_any_moment_leaves_whole_samples(void)
{
    assert_int_equal(pipe(ready), 0);
    for (int i = 0; i < 30; i++) {
        pid_t child = start_child(sample_for_ever);
        assert_int_equal(read(ready[0], &(char){0}, 1), 1);
        usleep((useconds_t)(200 + random_below(1000)));
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    assert_true(load(RECORDING)->series_count > 0);
    assert_warnings("");
    for (size_t i = 0; i < profile()->series_count; i++) {
        const struct lw_series *read = &profile()->series[i];
        assert_true(read->peak == (double)read->readings);
        assert_near(read->mean, ((double)read->readings + 1) / 2, 1e-9);
    }
}

static struct lw_series_log parents;

static void sample_in_child(void)
{
    add_step(parents, 7);
    add_step(lw_series_open("RSS", LW_SERIES_BYTES), 9);
    assert_int_equal(capture()->series[0].readings, 1);
    assert_true(profile()->series[0].peak == 9);
}

static void a_child_has_its_own_and_a_reset_empties_them(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    parents = lw_series_open("RSS", LW_SERIES_BYTES);
    add_step(parents, 5);
    await_child(start_child(sample_in_child));
    assert_true(capture()->series[0].peak == 5);
    lapwing_reset();
    assert_int_equal(capture()->series_count, 0);
    add_step(parents, 3);
    assert_true(capture()->series[0].peak == 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(a_name_is_one_series_with_a_mean_over_time),
        FAKE_CLOCK_TEST(a_long_run_stays_bounded_and_keeps_a_spike_in_its_place),
        FAKE_CLOCK_TEST(a_kill_at_any_moment_leaves_whole_samples),
        FAKE_CLOCK_TEST(a_child_has_its_own_and_a_reset_empties_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
