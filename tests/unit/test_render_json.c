/* States that are hard to reach with a real program. tests/cli checks reports against the schema.
 */
#include "test_render.h"

static const char *json_of(struct fixture *fixture)
{
    return render(fixture, lw_render_json, (struct lw_render_options){0});
}

static void a_scope_that_never_ended_has_nulls_with_reasons(void **state)
{
    leave_open(*state, add_scope(*state, ROOT, "loop", 0, 0), 1500.4);
    const char *json = json_of(*state);
    assert_has(json, "\"count\":0,\"open\":1,\"open_ns\":1500,\"total_ns\":0,\"self_ns\":0,"
                     "\"min_ns\":null,\"p50_ns\":null");
    assert_has(json, "\"unknown\":{\"min_ns\":\"no call has ended\",\"p50_ns\":");
}

static void a_phase_with_nothing_known_explains_every_null(void **state)
{
    struct lw_phase *phase = add_phase(*state, "load", NULL, 0);
    phase->cpu_cores = phase->start_rss = phase->end_rss = (struct lw_figure){NAN, NULL};
    phase->hwm = phase->pss = phase->gpu =
        (struct lw_phase_level){phase->end_rss, phase->end_rss, phase->end_rss, false};
    phase->peak_rss = (struct lw_figure){NAN, "it was larger"};
    const char *json = json_of(*state);
    assert_has(json, "\"run_ns\":[],\"unknown\":{\"first_ns\":\"no run has finished\"");
    assert_has(json, "\"end_rss_bytes\":\"it was not measured\","
                     "\"peak_rss_bytes\":\"it was larger\",");
    assert_has(json, "\"gpu_growth_bytes\":\"it was not measured\"}}");
}

static void totals_past_64_bits_stay_integers(void **state)
{
    add_scope(*state, ROOT, "year", UINT64_MAX, 1e20);
    assert_has(json_of(*state), "\"count\":18446744073709551615,\"open\":0,\"open_ns\":0,"
                                "\"total_ns\":100000000000000000000,");
}

static void an_infinite_counter_is_null(void **state)
{
    add_counter(*state, "loss", INFINITY);
    const char *json = json_of(*state);
    assert_has(json, "\"last\":null");
    assert_has(json, "\"last\":\"a value or the sum is not finite\"");
}

static void very_deep_paths_are_given_by_parent(void **state)
{
    uint32_t scope = ROOT;
    for (int i = 0; i < 20000; i++)
        scope = add_scope(*state, scope, "f", 100, MS);
    const char *json = json_of(*state);
    assert_has(json, "\"f\",\"f\"],\"parent\":1022,");
    assert_has(json, "{\"path\":null,\"parent\":1023,");
    assert_has(json, "{\"path\":null,\"parent\":19998,");
    assert_in_range(strlen(json), 0, 10000000);
}

static void both_formats_report_a_failed_write(void **state)
{
    const struct fixture *fixture = *state;
    const struct lw_render_options options = {.width = 80};
    FILE *full = fopen("/dev/full", "w");
    assert_non_null(full);
    assert_int_equal(lw_render_json(&fixture->profile, &options, full), LAPWING_ERROR_IO);
    assert_int_equal(lw_render_text(&fixture->profile, &options, full), LAPWING_ERROR_IO);
    fclose(full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_scope_that_never_ended_has_nulls_with_reasons),
        FIXTURE_TEST(a_phase_with_nothing_known_explains_every_null),
        FIXTURE_TEST(totals_past_64_bits_stay_integers),
        FIXTURE_TEST(an_infinite_counter_is_null),
        FIXTURE_TEST(very_deep_paths_are_given_by_parent),
        FIXTURE_TEST(both_formats_report_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
