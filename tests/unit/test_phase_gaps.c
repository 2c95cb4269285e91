/* What happens between a phase's runs adds to none of its peaks. */
#include "support/loads.h"

#include "bench/harness.h"

#define SLACK (SANITIZED || EMULATED ? 4 * MEBIBYTE : 2 * MEBIBYTE)
#define OF_A_RUN (8 * MEBIBYTE)
#define OF_A_GAP (64 * MEBIBYTE)

static int spike_in_the_second(void *context, uint64_t iteration)
{
    (void)context;
    spike_for(iteration == 1 ? OF_A_RUN : MEBIBYTE, 0);
    return 0;
}

static int spike_higher(void *context, uint64_t iteration)
{
    (void)context;
    (void)iteration;
    spike_for(OF_A_GAP, 5 * MILLISECOND);
    return 0;
}

static bool spike_higher_and_go_on(void *context, int64_t run_ns, int64_t cpu_ns)
{
    (void)run_ns;
    (void)cpu_ns;
    return !spike_higher(context, 0);
}

static lapwing_phase_result run(lapwing_run_callback callback, lapwing_phase_options options,
                                struct lw_phase_guide guide)
{
    options.size = sizeof options;
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result), recorded = result;
    assert_int_equal(lw_phase_run_guided("execute", callback, NULL, &options, guide, &result), 0);
    assert_int_equal(lapwing_profile_phase(capture(), "execute", &recorded), 0);
    assert_int_equal(recorded.peak_rss_bytes, result.peak_rss_bytes);
    assert_int_equal(recorded.peak_pss_bytes, result.peak_pss_bytes);
    lapwing_phase_result_free(&recorded);
    lapwing_phase_result_free(&result);
    return result;
}

static void assert_about(int64_t bytes, int64_t expected)
{
    assert_in_range(bytes + SLACK, expected, expected + 2 * SLACK);
}

static void after_is_left_out_but_not_from_the_phase_around(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    {
        LAPWING_PHASE("whole");
        lapwing_phase_result result =
            run(spike_in_the_second, (lapwing_phase_options){.runs = 3, .after = spike_higher},
                (struct lw_phase_guide){0});
        assert_int_equal(result.peak_rss_method, LAPWING_PEAK_EXACT);
        assert_about(result.peak_rss_bytes - result.start_rss_bytes, OF_A_RUN);
        assert_about(result.hwm_growth_bytes, OF_A_GAP);
    }
    lapwing_phase_result whole = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_profile_phase(capture(), "whole", &whole), 0);
    assert_about(whole.peak_rss_bytes - whole.start_rss_bytes, OF_A_GAP);
    lapwing_phase_result_free(&whole);
}

static void a_guide_s_callbacks_are_left_out(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    lapwing_phase_result result =
        run(spike_in_the_second, (lapwing_phase_options){.runs = 3},
            (struct lw_phase_guide){.before = spike_higher, .next = spike_higher_and_go_on});
    assert_int_equal(result.peak_rss_method, LAPWING_PEAK_EXACT);
    assert_about(result.peak_rss_bytes - result.start_rss_bytes, OF_A_RUN);
}

static void without_a_reset_a_higher_gap_hides_the_peak(void)
{
    lapwing_phase_result result =
        run(spike_in_the_second, (lapwing_phase_options){.runs = 2, .after = spike_higher},
            (struct lw_phase_guide){0});
    assert_int_equal(result.peak_rss_method, LAPWING_PEAK_UNKNOWN);
}

static int keep_some(void *context, uint64_t iteration)
{
    (void)context;
    if (iteration == 0)
        hold(OF_A_RUN, MAP_PRIVATE);
    return 0;
}

static int spike_then_keep_more(void *context, uint64_t iteration)
{
    spike_higher(context, iteration);
    if (iteration == 1)
        hold(OF_A_GAP, MAP_PRIVATE);
    return 0;
}

static void polling_skips_the_gaps_and_the_end_follows_the_last(void)
{
    lapwing_phase_result result = run(keep_some,
                                      (lapwing_phase_options){.runs = 2,
                                                              .after = spike_then_keep_more,
                                                              .poll_memory = true,
                                                              .pss = LAPWING_READ_POLLED},
                                      (struct lw_phase_guide){0});
    assert_int_equal(result.peak_rss_method, LAPWING_PEAK_SAMPLED);
    assert_about(result.peak_rss_bytes - result.start_rss_bytes, OF_A_RUN);
    assert_about(result.peak_pss_bytes - result.start_pss_bytes, OF_A_RUN);
    assert_about(result.rss_growth_bytes, OF_A_RUN + OF_A_GAP);
    assert_about(result.pss_growth_bytes, OF_A_RUN + OF_A_GAP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(after_is_left_out_but_not_from_the_phase_around),
        REAL_CLOCK_TEST(a_guide_s_callbacks_are_left_out),
        REAL_CLOCK_TEST(without_a_reset_a_higher_gap_hides_the_peak),
        REAL_CLOCK_TEST(polling_skips_the_gaps_and_the_end_follows_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
