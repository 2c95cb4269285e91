/* lapwing_bench_run and lapwing_bench_compare. */
#include "support/scripted.h"

#include <errno.h>
#include <math.h>

static const struct script steady = {.ns = MILLISECOND};

static void fixed_counts_are_exact(void)
{
    struct script script = steady;
    lapwing_bench_result result = LAPWING_INIT(lapwing_bench_result);
    assert_int_equal(
        lapwing_bench_run("work", play, &script, OPTIONS(.runs = 12, .warmup = 3), &result), 0);
    assert_int_equal(script.calls, 15);
    assert_true(result.runs == 12 && result.calls_per_run == 1);
    assert_true(result.min_ns == 1e6 && result.p50_ns == 1e6 && result.max_ns == 1e6);
    assert_true(result.verdict == LAPWING_VERDICT_NONE && isnan(result.ratio));
    assert_true(isnan(result.items_per_second));
}

static void it_stops_when_precise_or_at_a_limit(void)
{
    struct script noisy = {.ns = MILLISECOND, .jitter = 1};
    assert_in_range(bench_script(steady, NULL).runs, 30, 100);
    assert_in_range(bench_script(noisy, OPTIONS(.budget_ns = 300 * MILLISECOND)).runs, 150, 210);
    assert_int_equal(bench_script(noisy, OPTIONS(.max_runs = 50)).runs, 50);
    assert_int_equal(bench_script(noisy, OPTIONS(.min_runs = 40, .budget_ns = 1)).runs, 40);
    static const char *const stops[] = {"precision", "budget", "max_runs", "budget"};
    for (size_t i = 0; i < LENGTH(stops); i++)
        assert_string_equal(profile()->trials[i].stop, stops[i]);
}

static double cools(uint64_t call)
{
    return 1 + 3 * pow(0.7, (double)call);
}

static void the_warm_up_outlasts_a_cold_start(void)
{
    assert_near(bench_script((struct script){.ns = MILLISECOND, .shape = cools}, NULL).max_ns, 1e6,
                0.02);
    assert_warnings("");
}

static double is_cold_once(uint64_t call)
{
    return call ? 1 : 1e5;
}

static void short_calls_are_batched_and_reported_singly(void)
{
    struct script tiny = {.ns = 20, .shape = is_cold_once};
    for (uint64_t warmup = 0; warmup <= 1; warmup++) {
        lapwing_bench_result result = bench_script(tiny, OPTIONS(.runs = 10, .warmup = warmup));
        assert_in_range(result.calls_per_run * 20, 100 * MICROSECOND, 200 * MICROSECOND);
        assert_true(result.runs == 10 && result.p50_ns == 20);
    }
    assert_says("each run is a batch of calls");
}

/* The sum has a closed form, and its result is unused, so only the macro keeps the loop. */
static int add_up(void *context, uint64_t iteration)
{
    for (uint64_t i = 0, steps = *(uint64_t *)context; i < steps; i++) {
        iteration += i;
        LAPWING_DO_NOT_OPTIMIZE(iteration);
    }
    return 0;
}

static void the_compiler_keeps_what_it_is_told_to(void)
{
    uint64_t steps = 1000000;
    lapwing_bench_result result = LAPWING_INIT(lapwing_bench_result);
    assert_int_equal(
        lapwing_bench_run("sum", add_up, &steps, OPTIONS(.runs = 5, .warmup = 1), &result), 0);
    assert_true(result.min_ns > 0.02 * (double)steps); /* No core takes 50 steps in a nanosecond. */
}

static void throughput_comes_from_the_items_of_each(void)
{
    struct script scripts[] = {steady, {.ns = 50}};
    lapwing_candidate candidates[] = {{"a", play, &scripts[0], 0}, {"b", play, &scripts[1], 4}};
    lapwing_bench_result results[2] = {LAPWING_INIT(lapwing_bench_result)};
    assert_int_equal(
        lapwing_bench_compare("pair", candidates, 2, OPTIONS(.runs = 5, .items = 500), results), 0);
    assert_near(results[0].items_per_second, 5e5, 1e-9);
    assert_near(results[1].items_per_second, 8e7, 1e-9);
    assert_contains(report_as(LAPWING_FORMAT_JSON), "80000000");
    assert_says("items/s");
}

static void a_percentile_waits_for_enough_runs(void)
{
    static const uint64_t counts[] = {1, 5, 6, 9, 10, 99, 100};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        lapwing_bench_result result = bench_script(steady, OPTIONS(.runs = counts[i]));
        const struct lw_candidate *reported = &profile()->trials[i].candidates[0];
        assert_true(result.p50_ns == 1e6);
        assert_int_equal(isnan(result.p50_low_ns) != 0, counts[i] < 6);
        assert_int_equal(isnan(result.p90_ns) && isnan(reported->time.p90), counts[i] < 10);
        assert_int_equal(isnan(result.p99_ns) && isnan(reported->time.p99), counts[i] < 100);
    }
    assert_contains(report_as(LAPWING_FORMAT_JSON),
                    "\"p99_ns\":\"too few runs: p90 needs 10, and p99 needs 100\"");
}

static double heats(uint64_t call)
{
    return 1 + (double)call / 200;
}

static void a_small_change_shows_through_shared_drift(void)
{
    struct script before = {.ns = MILLISECOND, .shape = heats, .jitter = 0.05}, after = before;
    after.ns += 40 * MICROSECOND;
    lapwing_bench_result result = compare_scripts(before, after, OPTIONS(.runs = 200, .seed = 1));
    assert_int_equal(result.verdict, LAPWING_VERDICT_SLOWER);
    assert_true(1.03 < result.ratio_low && result.ratio_low < 1.04);
    assert_true(1.04 < result.ratio_high && result.ratio_high < 1.05);
    struct lw_ratio reported = profile()->trials[0].candidates[1].ratio;
    assert_true(reported.low == result.ratio_low && reported.high == result.ratio_high);
}

static double slows_and_stalls(uint64_t call)
{
    return call == 500 ? 100 : call < 400 ? 1 : 1.4;
}

static void one_slow_swing_keeps_intervals_near_what_was_seen(void)
{
    struct script script = {.ns = MILLISECOND, .shape = slows_and_stalls, .jitter = 0.01};
    lapwing_bench_result result = bench_script(script, OPTIONS(.runs = 800));
    assert_near(result.p50_low_ns, 1e6, 0.01);
    assert_near(result.p50_high_ns, 1.4e6, 0.01);
    result = compare_scripts(steady, script, OPTIONS(.runs = 800));
    assert_true(result.ratio_low > 0.8 && result.ratio_low < 1);
    assert_true(result.ratio_high > 1.4 && result.ratio_high < 1.8);
}

static char turns[1024];

static int note_turn(void *context, uint64_t iteration)
{
    (void)iteration;
    turns[strlen(turns)] = *(char *)context;
    spend(MILLISECOND);
    return 0;
}

static const char *order_for(uint64_t seed)
{
    memset(turns, 0, sizeof turns);
    lapwing_candidate candidates[] = {{"a", note_turn, "a", 0}, {"b", note_turn, "b", 0}};
    assert_int_equal(lapwing_bench_compare(NULL, candidates, 2,
                                           OPTIONS(.runs = 198, .warmup = 2, .seed = seed), NULL),
                     0);
    return turns;
}

static void each_round_has_everyone_in_the_seed_s_order(void)
{
    char first[sizeof turns];
    memcpy(first, order_for(5), sizeof first);
    size_t leads = 0;
    for (size_t i = 0; i < 400; i += 2) {
        assert_int_equal(first[i] + first[i + 1], 'a' + 'b');
        leads += first[i] == 'a';
    }
    assert_in_range(leads, 75, 125);
    assert_string_equal(order_for(5), first);
    assert_string_not_equal(order_for(6), first);
}

static int open_inner(void *context, uint64_t iteration)
{
    LAPWING_SCOPE("inner");
    return play(context, iteration);
}

static void a_callback_s_scopes_stay_with_its_candidate(void)
{
    struct script script = steady;
    assert_int_equal(
        lapwing_bench_run("work", open_inner, &script, OPTIONS(.runs = 6, .warmup = 2), NULL), 0);
    capture();
    assert_int_equal(scope("work/inner").count, 6);
    assert_int_equal(scope("work (warm-up)/inner").count, 2);
}

static void a_failure_keeps_the_rounds_before_it(void)
{
    struct script scripts[] = {steady, {.ns = 2 * MILLISECOND, .fails_at = 10}};
    lapwing_candidate candidates[] = {{"a", play, &scripts[0], 0}, {"b", play, &scripts[1], 0}};
    lapwing_bench_result results[2] = {LAPWING_INIT(lapwing_bench_result)};
    assert_int_equal(lapwing_bench_compare("pair", candidates, 2, OPTIONS(.warmup = 2), results),
                     LAPWING_ERROR_CALLBACK);
    assert_true(results[0].callback_status == 0 && results[1].callback_status == 7);
    assert_true(results[0].runs == 8 && results[1].runs == 8 && results[1].p50_ns == 2e6);
    assert_says("The benchmark pair failed after 8 timed rounds.");
}

static void a_failure_ends_its_batch_and_the_warm_up(void)
{
    struct script script = {.ns = 10, .fails_at = 50};
    lapwing_bench_result result = LAPWING_INIT(lapwing_bench_result);
    assert_int_equal(lapwing_bench_run("work", play, &script, NULL, &result),
                     LAPWING_ERROR_CALLBACK);
    assert_int_equal(script.calls, 51);
    assert_true(result.runs == 0 && isnan(result.p50_ns) && result.callback_status == 7);
    assert_says("The benchmark work failed after 0 timed runs.");
}

static void bad_arguments_run_nothing(void)
{
    struct script script = steady;
    const lapwing_bench_options bad[] = {*OPTIONS(.min_runs = 9, .max_runs = 8),
                                         *OPTIONS(.budget_ns = -1),
                                         *OPTIONS(.tolerance = NAN),
                                         *OPTIONS(.precision = -0.1),
                                         *OPTIONS(.items = INFINITY),
                                         {0}};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_int_equal(lapwing_bench_run("work", play, &script, &bad[i], NULL),
                         LAPWING_ERROR_ARGUMENT);
    lapwing_candidate candidate = {"work", play, &script, 0};
    const int errors[] = {
        lapwing_bench_run(NULL, play, &script, NULL, NULL),
        lapwing_bench_run("work", NULL, NULL, NULL, NULL),
        lapwing_bench_run("work", play, &script, NULL, &(lapwing_bench_result){0}),
        lapwing_bench_compare(NULL, NULL, 1, NULL, NULL),
        lapwing_bench_compare(NULL, &candidate, 0, NULL, NULL),
        lapwing_bench_compare(NULL, &candidate, 257, NULL, NULL)};
    for (size_t i = 0; i < LENGTH(errors); i++)
        assert_int_equal(errors[i], LAPWING_ERROR_ARGUMENT);
    assert_int_equal(script.calls, 0);
}

static void it_measures_with_recording_off_and_keeps_errno(void)
{
    set_setting("LAPWING_ENABLE", "0");
    struct script script = steady;
    lapwing_bench_result result = LAPWING_INIT(lapwing_bench_result);
    errno = EDOM;
    assert_int_equal(lapwing_bench_run("work", play, &script, NULL, &result), 0);
    assert_true(errno == EDOM && result.p50_ns == 1e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(fixed_counts_are_exact),
        FAKE_CLOCK_TEST(it_stops_when_precise_or_at_a_limit),
        FAKE_CLOCK_TEST(the_warm_up_outlasts_a_cold_start),
        FAKE_CLOCK_TEST(short_calls_are_batched_and_reported_singly),
        REAL_CLOCK_TEST(the_compiler_keeps_what_it_is_told_to),
        FAKE_CLOCK_TEST(throughput_comes_from_the_items_of_each),
        FAKE_CLOCK_TEST(a_percentile_waits_for_enough_runs),
        FAKE_CLOCK_TEST(a_small_change_shows_through_shared_drift),
        FAKE_CLOCK_TEST(one_slow_swing_keeps_intervals_near_what_was_seen),
        FAKE_CLOCK_TEST(each_round_has_everyone_in_the_seed_s_order),
        FAKE_CLOCK_TEST(a_callback_s_scopes_stay_with_its_candidate),
        FAKE_CLOCK_TEST(a_failure_keeps_the_rounds_before_it),
        FAKE_CLOCK_TEST(a_failure_ends_its_batch_and_the_warm_up),
        FAKE_CLOCK_TEST(bad_arguments_run_nothing),
        FAKE_CLOCK_TEST(it_measures_with_recording_off_and_keeps_errno),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
