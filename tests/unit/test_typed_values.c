/* Values as people type them. */
#include "support/support.h"

#include "record/settings.h"
#include "text/typed.h"

#define REFUSED (-1.0)

struct example {
    const char *text;
    double value;
};

static void check(double (*read)(const char *), const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (read(examples[i].text) != examples[i].value)
            fail_msg("'%s' gave %.17g", examples[i].text, read(examples[i].text));
}

static double whole(const char *text)
{
    uint64_t value;
    return lw_parse_whole(text, &value) ? (double)value : REFUSED;
}

static double number(const char *text)
{
    double value;
    return lw_parse_number(text, &value) ? value : REFUSED;
}

static double size(const char *text)
{
    uint64_t value;
    return lw_parse_size(text, &value) ? (double)value : REFUSED;
}

static double duration(const char *text)
{
    int64_t value;
    return lw_parse_duration(text, &value) ? (double)value : REFUSED;
}

static double percent(const char *text)
{
    double value;
    return lw_parse_percent(text, &value) ? value : REFUSED;
}

static void numbers_may_have_groups_and_exponents(void)
{
    static const struct example wholes[] = {{"0", 0},           {" 12\r\n", 12},
                                            {"+7", 7},          {"1,000", 1e3},
                                            {"1_000_000", 1e6}, {"1e3", 1e3},
                                            {"2.5e3", 2500},    {"", REFUSED},
                                            {"-1", REFUSED},    {"1.5", REFUSED},
                                            {"1.000", REFUSED}, {"1,5", REFUSED},
                                            {"0,125", REFUSED}, {"1,0000", REFUSED},
                                            {"1 2", REFUSED},   {"4k", REFUSED},
                                            {"0x10", REFUSED},  {"1e", REFUSED},
                                            {"1e20", REFUSED},  {"18446744073709551616", REFUSED}};
    check(whole, wholes, LENGTH(wholes));
    uint64_t largest;
    assert_true(lw_parse_whole("18446744073709551615", &largest) && largest == UINT64_MAX);

    static const struct example numbers[] = {
        {"2.5", 2.5},       {".5", 0.5},      {"1,024.25", 1024.25}, {"1e-3", 0.001}, {"0e999", 0},
        {"1e999", REFUSED}, {"nan", REFUSED}, {"inf", REFUSED},      {".", REFUSED}};
    check(number, numbers, LENGTH(numbers));
}

static void sizes_take_fractions_and_any_spelling_of_a_unit(void)
{
    static const struct example sizes[] = {
        {"65536", 65536},  {"64K", 0x1p16},         {"64kb", 0x1p16},    {"64 MiB", 0x1p26},
        {"64Mi", 0x1p26},  {"64 mib ", 0x1p26},     {"1.5G", 0x1.8p30},  {"0.5 GB", 0x1p29},
        {"1T", 0x1p40},    {"100 bytes", 100},      {"1.5", REFUSED},    {"1,500M", REFUSED},
        {"M", REFUSED},    {"64X", REFUSED},        {"64 M B", REFUSED}, {"-1M", REFUSED},
        {"1M1K", REFUSED}, {"9999999999G", REFUSED}};
    check(size, sizes, LENGTH(sizes));
}

static void durations_may_have_several_parts(void)
{
    static const struct example durations[] = {{"0", 0},
                                               {"1.5s", 1.5e9},
                                               {"1sec", 1e9},
                                               {"2 Seconds", 2e9},
                                               {"250 MS", 25e7},
                                               {"3µs", 3e3},
                                               {"3μs", 3e3},
                                               {"1e3ns", 1e3},
                                               {"1m30s", 90e9},
                                               {"1h 2min 3.5s", 3723.5e9},
                                               {"1d", 864e11},
                                               {"1e30h", 0x1p62},
                                               {"5", REFUSED},
                                               {"1m30", REFUSED},
                                               {"1m0", REFUSED},
                                               {"30s1m", REFUSED},
                                               {"1s1s", REFUSED},
                                               {"1:30", REFUSED},
                                               {"-1s", REFUSED},
                                               {"s", REFUSED},
                                               {"1,500s", REFUSED},
                                               {"1 month", REFUSED},
                                               {"", REFUSED}};
    check(duration, durations, LENGTH(durations));
}

static void a_percentage_needs_its_sign(void)
{
    static const struct example percents[] = {
        {"3%", 3},      {"3 %", 3},     {"3\xc2\xa0%", 3}, {"0.1%", 0.1},    {"5 percent", 5},
        {"3", REFUSED}, {"%", REFUSED}, {"-3%", REFUSED},  {"3%%", REFUSED}, {"1,5%", REFUSED}};
    check(percent, percents, LENGTH(percents));
}

static void a_word_matches_whole_and_in_any_case(void)
{
    assert_true(lw_is_word(" Flat\n", "tree flat"));
    assert_false(lw_is_word("fla", "tree flat"));
    assert_false(lw_is_word("tree flat", "tree flat"));
    assert_false(lw_is_word("", "tree flat"));
}

static void settings_are_read_by_their_kind(void)
{
    set_setting("LAPWING_ENABLE", "Off");
    set_setting("LAPWING_RESET_PEAK", "TRUE");
    set_setting("LAPWING_CYCLE_COUNTER", "no");
    set_setting("LAPWING_MEMORY_LIMIT", "1.5 GiB");
    set_setting("LAPWING_MAX_DEPTH", "10,000");
    set_setting("LAPWING_TIMELINE", "on");
    lw_settings_read();
    assert_int_equal(lw_settings.enable, 0);
    assert_int_equal(lw_settings.reset_peak, 1);
    assert_int_equal(lw_settings.cycle_counter, 0);
    assert_int_equal(lw_settings.memory_limit, 1536 * MEBIBYTE);
    assert_int_equal(lw_settings.max_depth, 10000);
    assert_int_equal(lw_settings.timeline, LW_TIMELINE_DEFAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(numbers_may_have_groups_and_exponents),
        REAL_CLOCK_TEST(sizes_take_fractions_and_any_spelling_of_a_unit),
        REAL_CLOCK_TEST(durations_may_have_several_parts),
        REAL_CLOCK_TEST(a_percentage_needs_its_sign),
        REAL_CLOCK_TEST(a_word_matches_whole_and_in_any_case),
        REAL_CLOCK_TEST(settings_are_read_by_their_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
