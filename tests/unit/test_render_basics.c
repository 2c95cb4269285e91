/* What the renderers are built from: the buffer, numbers, units and the display of names. */
#include "test_render.h"

#include "base/utf8.h"
#include "render/document/display.h"
#include "render/document/json_encoder.h"
#include "render/document/number.h"
#include "render/document/units.h"

#include <errno.h>
#include <float.h>

static struct lw_buffer out;
static char written[40000];

static struct lw_buffer *begin(void)
{
    written[0] = '\0';
    lw_buffer_init(&out, fmemopen(written, sizeof written, "w"));
    return &out;
}

static const char *end(void)
{
    assert_int_equal(lw_buffer_finish(&out), 0);
    fclose(out.stream);
    return written;
}

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return *seed ^ *seed >> 32;
}

static void writer_keeps_order_across_its_buffer(void **state)
{
    (void)state;
    static char text[30000];
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)('a' + i % 23);
    const size_t splits[] = {0, 1, 8191, 8192, 8193, 16384, 29999};
    for (size_t i = 0; i < sizeof splits / sizeof *splits; i++) {
        lw_write(begin(), text, splits[i]);
        lw_write_text(&out, text + splits[i]);
        assert_string_equal(end(), text);
    }
}

static void writer_remembers_its_first_failure(void **state)
{
    (void)state;
    FILE *full = fopen("/dev/full", "w");
    assert_non_null(full);
    lw_buffer_init(&out, full);
    for (int i = 0; i < 10000; i++)
        lw_write_text(&out, "more");
    errno = 0;
    lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    assert_int_equal(lw_buffer_finish(&out), LAPWING_ERROR_IO);
    assert_int_equal(errno, ENOSPC);
    fclose(full);
}

static const char *real(double value)
{
    lw_write_real(begin(), value);
    return end();
}

static void reals_are_short_and_read_back_exactly(void **state)
{
    (void)state;
    assert_string_equal(real(0), "0");
    assert_string_equal(real(0.1), "0.1");
    assert_string_equal(real(-1200), "-1200");
    assert_string_equal(real(0.000125), "0.000125");
    assert_string_equal(real(1e-9), "1e-9");
    assert_string_equal(real(DBL_MAX), "1.7976931348623157e308");
    uint64_t seed = 1;
    for (int i = 0; i < 4000; i++) {
        double digits = (double)(next_random(&seed) >> 11);
        double value = ldexp(digits, i % 2 ? i % 100 - 80 : i / 2 - 1100);
        assert_true(strtod(real(value), NULL) == value);
    }
}

static void integers_have_no_limit(void **state)
{
    (void)state;
    lw_write_signed(begin(), INT64_MIN);
    assert_string_equal(end(), "-9223372036854775808");
    lw_write_unsigned(begin(), UINT64_MAX);
    assert_string_equal(end(), "18446744073709551615");
    lw_write_rounded(begin(), 1e20);
    assert_string_equal(end(), "100000000000000000000");
    lw_write_rounded(begin(), 2.6);
    assert_string_equal(end(), "3");
}

static void units_keep_three_digits_across_each_boundary(void **state)
{
    (void)state;
    const struct {
        struct lw_quantity got;
        const char *expected;
    } cases[] = {
        {lw_units_time(0), "0 ns"},          {lw_units_time(999.4), "999 ns"},
        {lw_units_time(999.6), "1.00 µs"},   {lw_units_time(9996), "10.0 µs"},
        {lw_units_time(999500), "1.00 ms"},  {lw_units_time(123.4e9), "123 s"},
        {lw_units_time(5400e9), "1.50 h"},   {lw_units_time(365 * 86400e9), "365 d"},
        {lw_units_time(NAN), "?"},           {lw_units_bytes(512), "512 B"},
        {lw_units_bytes(1000), "0.977 KiB"}, {lw_units_bytes(45.25 * MIB), "45.2 MiB"},
        {lw_units_count(999), "999"},        {lw_units_count(12005), "12,005"},
        {lw_units_count(1234567), "1.23M"},  {lw_units_count(UINT64_MAX), "1.84e19"},
        {lw_units_value(-0.125), "-0.125"},  {lw_units_value(0.001234), "0.00123"},
        {lw_units_value(1e-9), "1.00e-9"},   {lw_units_value(-INFINITY), "-inf"},
        {lw_units_cores(0.031), "0.03"},     {lw_units_cores(0.996), "1.00"},
        {lw_units_share(0.0001), "<0.1%"},   {lw_units_share(0.625), "62.5%"},
        {lw_units_share(0.9999), "100%"},    {lw_units_share(0), "0%"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(cases[i].got.text, cases[i].expected);
}

static void decoding_refuses_every_ill_formed_sequence(void **state)
{
    (void)state;
    const char *const bad[] = {"\x80",         "\xc0\x80",         "\xe0\x9f\xbf",
                               "\xed\xa0\x80", "\xf0\x8f\xbf\xbf", "\xf4\x90\x80\x80",
                               "\xe2\x82",     "\xf8\x88\x80\x80", "\xff"};
    uint32_t code;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_int_equal(lw_utf8_decode(bad[i], &code), 1);
        assert_int_equal(code, LW_UTF8_INVALID);
    }
    assert_int_equal(lw_utf8_decode("\xf4\x8f\xbf\xbf", &code), 4);
    assert_int_equal(code, 0x10ffff);
}

static void widths_follow_what_a_terminal_draws(void **state)
{
    (void)state;
    assert_int_equal(lw_display_width("日本語"), 6);
    assert_int_equal(lw_display_width("ｱ"), 1);
    assert_int_equal(lw_display_width("e\u0301"), 1);
    assert_int_equal(lw_display_width("\u1112\u1161\u11ab"), 2);
    assert_int_equal(lw_display_width("🚀"), 2);
    assert_int_equal(lw_display_width("\u2764\ufe0f"), 2);
    assert_int_equal(lw_display_width("👍\U0001f3fd"), 2);
    assert_int_equal(lw_display_width("👩\u200d💻"), 2);
    assert_int_equal(lw_display_width("🇳🇴🇯🇵"), 4);
}

static const char *fitted(const char *text, int width, size_t focus)
{
    int columns = lw_display_write(begin(), text, width, focus);
    assert_int_equal(lw_display_width(end()), columns);
    assert_in_range(columns, 0, (unsigned)width);
    return written;
}

static void controls_and_invalid_bytes_are_spelt_out(void **state)
{
    (void)state;
    assert_string_equal(fitted("a\033[2J\n\t\x7f", 80, LW_NO_FOCUS), "a\\x1b[2J\\n\\t\\x7f");
    assert_string_equal(fitted("\xc2\x9b\xff", 80, LW_NO_FOCUS), "\\u009b\\xff");
    assert_string_equal(fitted("\xe2\x80\xae\xe2\x80\xac", 80, LW_NO_FOCUS), "\\u202e\\u202c");
    assert_string_equal(fitted("\u0301x", 80, LW_NO_FOCUS), "\\u0301x");
}

static void shortening_keeps_both_ends_and_whole_glyphs(void **state)
{
    (void)state;
    assert_string_equal(fitted("abcdefghij", 10, LW_NO_FOCUS), "abcdefghij");
    assert_string_equal(fitted("abcdefghij", 7, LW_NO_FOCUS), "abc…hij");
    assert_string_equal(fitted("一二三四五六", 7, LW_NO_FOCUS), "一…六");
    assert_string_equal(fitted("abcdefghij", 1, LW_NO_FOCUS), "…");
}

static void one_differing_character_always_shows(void **state)
{
    (void)state;
    for (int width = 9; width < 60; width++) {
        for (size_t at = 0; at < 60; at++) {
            char name[61] = {0}, rival[61] = {0};
            memset(name, 'a', 60);
            memset(rival, 'a', 60);
            name[at] = 'X';
            assert_has(fitted(name, width, lw_display_focus(name, rival, width)), "X");
        }
    }
}

static void json_strings_are_strict_and_printable(void **state)
{
    (void)state;
    struct lw_json json = {.out = begin()};
    lw_json_open(&json, '[');
    lw_json_string(&json, "q\"\\\n\x7f\xc2\x9b é🚀\xed\xa0\xe2\x80\xa8");
    lw_json_string(&json, NULL);
    lw_json_real(&json, INFINITY);
    lw_json_close(&json, ']');
    assert_string_equal(end(),
                        "[\"q\\\"\\\\\\u000a\\u007f\\u009b é🚀\\ufffd\\ufffd\\u2028\",null,null]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writer_keeps_order_across_its_buffer),
        cmocka_unit_test(writer_remembers_its_first_failure),
        cmocka_unit_test(reals_are_short_and_read_back_exactly),
        cmocka_unit_test(integers_have_no_limit),
        cmocka_unit_test(units_keep_three_digits_across_each_boundary),
        cmocka_unit_test(decoding_refuses_every_ill_formed_sequence),
        cmocka_unit_test(widths_follow_what_a_terminal_draws),
        cmocka_unit_test(controls_and_invalid_bytes_are_spelt_out),
        cmocka_unit_test(shortening_keeps_both_ends_and_whole_glyphs),
        cmocka_unit_test(one_differing_character_always_shows),
        cmocka_unit_test(json_strings_are_strict_and_printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
