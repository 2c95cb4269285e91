/* Every kind of figure withholds a percentile from the same number of samples. */
#include "support/scripted.h"
#include "support/stats.h"

#include <math.h>

static void record(uint64_t samples)
{
    lapwing_reset();
    for (uint64_t i = 0; i < samples; i++) {
        LAPWING_PHASE("timed");
        spend(100);
        lapwing_stat_add_value(lapwing_stat_get("set", "value"), 1);
        LAPWING_COUNTER("level", 1);
    }
}

static void p90_needs_10_samples_and_p99_needs_100(void)
{
    static const uint64_t counts[] = {1, 9, 10, 99, 100};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        record(counts[i]);
        lapwing_stat_figures value = read_stat("set", "value");
        const struct lw_run_figures *phase = &profile()->phases[0].time;
        struct lw_spread level = lw_summary_spread(&counter("level")->values);
        const bool given[][3] = {
            {scope("timed").p50_ns > 0, scope("timed").p90_ns > 0, scope("timed").p99_ns > 0},
            {flat("timed").p50_ns > 0, flat("timed").p90_ns > 0, flat("timed").p99_ns > 0},
            {value.p50 > 0, value.p90 > 0, value.p99 > 0},
            {level.p50 > 0, level.p90 > 0, level.p99 > 0},
            {phase->p50 > 0, phase->p90 > 0, phase->p99 > 0}};
        const bool expected[] = {true, counts[i] >= 10, counts[i] >= 100};
        for (size_t kind = 0; kind < LENGTH(given); kind++)
            assert_memory_equal(given[kind], expected, sizeof expected);
        assert_int_equal(strstr(report_as(LAPWING_FORMAT_TEXT), "p99") != NULL, expected[2]);
        assert_int_equal(strstr(report_as(LAPWING_FORMAT_JSON), "too few samples") == NULL,
                         expected[2]);
    }
}

static void only_timed_calls_are_samples(void)
{
    for (int i = 0; i < 1000; i++) {
        LAPWING_SCOPE_SAMPLED("rare", UINT32_MAX);
        spend(100);
    }
    assert_true(isnan(read_stat(NULL, "rare").p90));
    assert_int_equal(scope("rare").p50_ns, 100);
    assert_int_equal(scope("rare").p90_ns, LAPWING_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(p90_needs_10_samples_and_p99_needs_100),
        FAKE_CLOCK_TEST(only_timed_calls_are_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
