/* Misuse and limits: each is survived, counted and explained. */
#include "support/support.h"

#include <sys/resource.h>

static void call(const char *name)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spend(10);
}

static void a_stray_end_is_counted_even_as_the_first_call(void)
{
    LAPWING_END();
    call("after");
    LAPWING_END();
    capture();
    assert_tree("after:1");
    assert_warnings("stray_end");
    assert_contains(warning("stray_end"), "2 LAPWING_ENDs");
}

static void a_stray_end_does_not_close_a_block(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("outer");
        LAPWING_END();
        call("inner");
    }
    capture();
    assert_tree("outer:3 outer/inner:3");
    assert_warnings("stray_end");
}

static void a_stray_next_still_begins_its_scope(void)
{
    LAPWING_NEXT("second");
    LAPWING_END();
    capture();
    assert_tree("second:1");
    assert_contains(warning("stray_end"), "1 LAPWING_END or LAPWING_NEXT had");
}

static void a_block_contains_a_missing_end(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("outer");
        spend(5);
        LAPWING_BEGIN("forgotten");
        spend(100);
    }
    call("after");
    capture();
    assert_tree("outer:3 outer/forgotten:0+3 after:1");
    assert_warnings("missing_end");
    assert_contains(warning("missing_end"), "3 calls, such as \"forgotten\"");
    assert_int_equal(scope("outer/forgotten").p50_ns, LAPWING_UNKNOWN);
    if (clock_is_fake())
        assert_int_equal(scope("outer").self_ns, 15);
}

static void forget_an_end(void)
{
    LAPWING_BEGIN("forgotten");
}

static void a_missing_end_shows_when_its_thread_exits(void)
{
    run_thread(forget_an_end);
    capture();
    assert_tree("forgotten:0+1");
    assert_warnings("missing_end");
}

static void a_missing_end_shows_when_the_program_exits(void)
{
    record_program(forget_an_end);
    assert_tree("forgotten:0+1");
    assert_contains(warning("missing_end"), "1 call of \"forgotten\" never ended");
}

static void a_longjmp_is_contained_by_the_block_around_it(void)
{
    static jmp_buf back;
    {
        LAPWING_SCOPE("outer");
        if (!setjmp(back)) {
            LAPWING_SCOPE("skipped");
            longjmp(back, 1);
        }
    }
    call("after");
    capture();
    assert_tree("outer:1 outer/skipped:0+1 after:1");
}

static void a_null_name_is_recorded_by_every_macro(void)
{
    const char *volatile nothing = NULL;
    call(nothing);
    LAPWING_BEGIN(nothing);
    LAPWING_NEXT(nothing);
    LAPWING_END();
    LAPWING_COUNTER(nothing, 1);
    {
        LAPWING_SCOPE(NULL);
    }
    {
        LAPWING_SCOPE_SAMPLED(nothing, 8);
    }
    {
        LAPWING_PHASE(nothing);
    }
    capture();
    assert_tree("(null):6");
    assert_int_equal(counter("(null)")->values.count, 1);
    assert_string_equal(profile()->phases[0].name, "(null)");
    assert_warnings("null_name");
}

static const char *long_name(size_t length, char last)
{
    static char name[100000];
    memset(name, 'x', length - 1);
    name[length - 1] = last;
    name[length] = '\0';
    return name;
}

static void names_up_to_the_limit_are_kept_whole(void)
{
    call(long_name(600, 'a'));
    call(long_name(600, 'b'));
    call(long_name(600, 'a'));
    call(long_name(1024, 'a'));
    capture();
    assert_int_equal(scope(long_name(600, 'a')).count, 2);
    assert_int_equal(scope(long_name(600, 'b')).count, 1);
    assert_int_equal(scope(long_name(1024, 'a')).count, 1);
    assert_warnings("");
}

static void longer_names_are_cut_and_stay_apart(void)
{
    call(long_name(1025, 'a'));
    call(long_name(99999, 'a'));
    call(long_name(99999, 'b'));
    call(long_name(99999, 'a'));
    assert_int_equal(capture()->scope_count, 3);
    assert_int_equal(profile()->scopes[1].time.count, 2);
    assert_int_equal(strspn(profile()->scopes[1].name, "x"), 1024);
    assert_contains(profile()->scopes[1].name, "x…");
    assert_warnings("long_name");
}

static const char *name_with_a_character_across_the_limit(char last)
{
    static char name[1100];
    snprintf(name, sizeof name, "%.1022s€%c", long_name(1023, 'x'), last);
    return name;
}

static void a_cut_keeps_whole_characters(void)
{
    call(name_with_a_character_across_the_limit('a'));
    assert_contains(capture()->scopes[0].name, "x…");
}

static void long_phase_names_are_cut_as_their_scopes_are(void)
{
    for (int i = 0; i < 4; i++) {
        LAPWING_PHASE(name_with_a_character_across_the_limit(i % 2 ? 'b' : 'a'));
        spend(MILLISECOND);
    }
    assert_int_equal(capture()->phase_count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_string_equal(profile()->phases[i].name, profile()->scopes[i].name);
        assert_int_equal(profile()->phases[i].runs, 2);
    }
}

static void nest(int levels)
{
    LAPWING_SCOPE("block");
    LAPWING_BEGIN("pair");
    if (levels > 2)
        nest(levels - 2);
    LAPWING_END();
}

static void scopes_past_the_depth_limit_are_dropped_and_counted(void)
{
    set_setting("LAPWING_MAX_DEPTH", "3");
    nest(10);
    nest(10);
    call("after");
    capture();
    assert_tree("block:2 block/pair:2 block/pair/block:2 after:1");
    assert_warnings("too_deep");
    assert_contains(warning("too_deep"), "14 calls");
}

static void a_missing_end_in_a_loop_stays_bounded(void)
{
    {
        LAPWING_SCOPE("loop");
        for (int i = 0; i < 20000; i++)
            forget_an_end();
    }
    call("after");
    assert_int_equal(capture()->scope_count, 1025);
    assert_int_equal(scope("loop").count, 1);
    assert_int_equal(scope("after").count, 1);
    assert_warnings("missing_end too_deep");
}

enum {
    MANY_NAMES = 20000
};

static void use_many_names(void)
{
    set_setting("LAPWING_MAX_NAMES", "20000");
    for (int i = 0; i < MANY_NAMES; i++) {
        char name[16];
        snprintf(name, sizeof name, "name %d", i);
        call(name);
        call("known");
    }
}

static void assert_every_call_is_kept_or_counted(void)
{
    assert_int_equal(scope("known").count, MANY_NAMES);
    assert_int_equal(profile()->scope_count - 1 + strtoull(warning("no_room"), NULL, 10),
                     MANY_NAMES);
}

static void a_full_recording_counts_what_it_drops(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    use_many_names();
    assert_true(capture()->processes[0].recording_bytes <= MEBIBYTE);
    assert_every_call_is_kept_or_counted();
    assert_warnings("no_room");
}

static void nest_and_count(void)
{
    nest(4);
    LAPWING_COUNTER("level", 1);
}

static void a_thread_that_starts_in_a_full_recording_is_counted(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    use_many_names();
    capture();
    uint64_t dropped = strtoull(warning("no_room"), NULL, 10);
    run_thread(nest_and_count);
    capture();
    assert_warnings("no_room");
    assert_int_equal(strtoull(warning("no_room"), NULL, 10), dropped + 5);
}

static void percentiles_that_found_no_room_are_unknown(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    use_many_names();
    for (int i = 0; i < 400; i++) {
        LAPWING_SCOPE("known");
        spend((int64_t)1 << i % 40);
    }
    capture();
    assert_int_equal(scope("known").total_ns, 10 * (MANY_NAMES + (1LL << 40) - 1));
    assert_int_equal(scope("known").p50_ns, LAPWING_UNKNOWN);
}

static void limit_file_size(rlim_t bytes)
{
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}), 0);
}

static void fill_a_limited_file(void)
{
    limit_file_size(300000);
    use_many_names();
}

static void a_file_size_limit_raises_no_signal(void)
{
    record_program(fill_a_limited_file);
    assert_every_call_is_kept_or_counted();
    assert_warnings("file_error no_room");
    assert_contains(warning("no_room"), "could not grow");
}

static void an_unusable_folder_leaves_the_recording_in_memory(void)
{
    assert_int_equal(fclose(fopen("file", "w")), 0);
    set_setting("LAPWING_OUTPUT", "file/folder");
    call("work");
    capture();
    assert_tree("work:1");
    assert_contains(warning("file_error"), "Not a directory");
}

static void a_clock_that_goes_back_gives_no_time(void)
{
    call("work");
    {
        LAPWING_SCOPE("work");
        spend(-5);
    }
    capture();
    assert_int_equal(scope("work").total_ns, 10);
    assert_warnings("clock_jump");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(a_stray_end_is_counted_even_as_the_first_call),
        BOTH_CLOCKS_TEST(a_stray_end_does_not_close_a_block),
        BOTH_CLOCKS_TEST(a_stray_next_still_begins_its_scope),
        BOTH_CLOCKS_TEST(a_block_contains_a_missing_end),
        BOTH_CLOCKS_TEST(a_missing_end_shows_when_its_thread_exits),
        BOTH_CLOCKS_TEST(a_missing_end_shows_when_the_program_exits),
        BOTH_CLOCKS_TEST(a_longjmp_is_contained_by_the_block_around_it),
        BOTH_CLOCKS_TEST(a_null_name_is_recorded_by_every_macro),
        BOTH_CLOCKS_TEST(names_up_to_the_limit_are_kept_whole),
        BOTH_CLOCKS_TEST(longer_names_are_cut_and_stay_apart),
        FAKE_CLOCK_TEST(a_cut_keeps_whole_characters),
        FAKE_CLOCK_TEST(long_phase_names_are_cut_as_their_scopes_are),
        BOTH_CLOCKS_TEST(scopes_past_the_depth_limit_are_dropped_and_counted),
        BOTH_CLOCKS_TEST(a_missing_end_in_a_loop_stays_bounded),
        BOTH_CLOCKS_TEST(a_full_recording_counts_what_it_drops),
        REAL_CLOCK_TEST(a_thread_that_starts_in_a_full_recording_is_counted),
        FAKE_CLOCK_TEST(percentiles_that_found_no_room_are_unknown),
        REAL_CLOCK_TEST(a_file_size_limit_raises_no_signal),
        REAL_CLOCK_TEST(an_unusable_folder_leaves_the_recording_in_memory),
        FAKE_CLOCK_TEST(a_clock_that_goes_back_gives_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
