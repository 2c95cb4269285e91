/* Laps, very wide trees, and unwinding to a mark. */
#include "support/stats.h"

#include <errno.h>

static void optimise(int first, int last)
{
    for (int cycle = first; cycle <= last; cycle++) {
        LAPWING_LAP("cycle", cycle);
        LAPWING_SCOPE("fuse.ops");
        spend(cycle);
    }
}

static void optimise_five(void)
{
    optimise(1, 5);
}

static void laps_merge_past_the_limit(void)
{
    set_setting("LAPWING_MAX_LAPS", "2");
    set_setting("LAPWING_KEEP_THREADS", "0");
    optimise_five();
    run_thread(optimise_five);
    assert_int_equal(read_stat(NULL, "cycle").count, 10);
    assert_tree("cycle 1:2 cycle 1/fuse.ops:2 cycle 2:2 cycle 2/fuse.ops:2 "
                "cycle 3+:6 cycle 3+/fuse.ops:6");
    assert_int_equal(flat("cycle").count, 10);
    if (clock_is_fake())
        assert_int_equal(scope("cycle 3+").total_ns, 2 * (3 + 4 + 5));
    assert_int_equal(lapwing_stat_reset(NULL, "cycle 1"), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(lapwing_stat_reset(NULL, "cycle"), 0);
    assert_stat(NULL, "cycle", 0, 0);
}

static void laps_take_bounded_room(void)
{
    optimise(0, 5000);
    {
        LAPWING_LAP("cycle", UINT64_MAX);
    }
    assert_int_equal(capture()->scope_count, 2 * 18);
    assert_int_equal(scope("cycle 0").count, 1);
    assert_int_equal(scope("cycle 17+").count, 5000 - 16 + 1);
}

static void laps_nest_and_take_names_made_at_run_time(void)
{
    for (int i = 0; i < 4; i++) {
        LAPWING_LAP(i < 2 ? "warm" : "epoch", 1);
        LAPWING_LAP("batch", i % 2);
    }
    capture();
    assert_tree("warm 1:2 warm 1/batch 0:1 warm 1/batch 1:1 "
                "epoch 1:2 epoch 1/batch 0:1 epoch 1/batch 1:1");
}

static void a_scope_may_have_100000_children(void)
{
    const int children = 100000;
    set_setting("LAPWING_MAX_NAMES", "100000");
    for (int pass = 0; pass < 2; pass++) {
        LAPWING_SCOPE("graph");
        for (int i = 0; i < children; i++) {
            char name[32];
            snprintf(name, sizeof name, "layer.%d.matmul", i);
            LAPWING_SCOPE_DYNAMIC(name);
        }
    }
    assert_int_equal(read_stat(NULL, "layer.99999.matmul").count, 2);
    assert_int_equal(profile()->scope_count, children + 1);
    assert_string_equal(profile()->scopes[children].name, "layer.99999.matmul");
    assert_warnings("");
}

static jmp_buf on_error;

static void fail_deep_inside(void)
{
    LAPWING_BEGIN("pair");
    LAPWING_PHASE("phase");
    LAPWING_LAP("lap", 1);
    LAPWING_SCOPE_SAMPLED("sampled", 2);
    LAPWING_SCOPE_WITH("timer", LAPWING_THRESHOLD(SECOND, ""));
    spend(10);
    longjmp(on_error, 1);
}

static void try_and_unwind(void)
{
    const lapwing_mark mark = lapwing_scope_mark();
    if (setjmp(on_error) == 0)
        fail_deep_inside();
    errno = EDOM;
    lapwing_scope_unwind(mark);
    lapwing_scope_unwind(mark);
    assert_int_equal(errno, EDOM);
}

static void unwinding_ends_what_a_longjmp_skipped(void)
{
    {
        LAPWING_PHASE("run");
        for (int i = 0; i < 9; i++)
            try_and_unwind();
        LAPWING_SCOPE("after");
    }
    capture();
    assert_tree("run:1 run/pair:9 run/pair/phase:9 run/pair/phase/lap 1:9 "
                "run/pair/phase/lap 1/sampled:9 run/pair/phase/lap 1/sampled/timer:9 run/after:1");
    assert_int_equal(profile()->phases[0].runs, 1);
    assert_int_equal(profile()->phases[1].runs, 9);
    if (clock_is_fake())
        assert_stat(NULL, "timer", 9, 90);
}

static void without_an_unwind_the_next_block_to_end_leaves_them_open(void)
{
    {
        LAPWING_PHASE("run");
        if (setjmp(on_error) == 0)
            fail_deep_inside();
    }
    capture();
    assert_int_equal(scope("run").count, 1);
    assert_int_equal(scope("run/pair/phase").open, 1);
}

static void leave_by_an_error_path(void)
{
    lapwing_mark mark = lapwing_scope_mark();
    LAPWING_PHASE("phase");
    LAPWING_SCOPE_WITH("timer", LAPWING_IN_SET("set"));
    LAPWING_BEGIN("pair");
    spend(10);
    lapwing_scope_unwind(mark);
    LAPWING_PHASE("tidy");
    spend(5);
}

static void blocks_that_were_unwound_do_not_end_again(void)
{
    LAPWING_SCOPE("run");
    leave_by_an_error_path();
    leave_by_an_error_path();
    assert_int_equal(read_stat("set", "timer").count, 2);
    assert_tree("run:0+1 run/phase:2 run/phase/timer:2 run/phase/timer/pair:2 run/tidy:2");
    assert_true(profile()->phases[0].runs == 2 && profile()->phases[1].runs == 2);
    if (clock_is_fake())
        assert_stat("set", "timer", 2, 20);
}

static void unwinding_climbs_out_of_dropped_scopes(void)
{
    set_setting("LAPWING_MAX_DEPTH", "1");
    try_and_unwind();
    LAPWING_SCOPE("after");
    capture();
    assert_tree("pair:1 after:0+1");
}

static lapwing_mark parents_mark;

static void unwind_in_child(void)
{
    LAPWING_BEGIN("child");
    lapwing_scope_unwind(parents_mark);
    capture();
    assert_tree("child:1");
}

static void a_mark_outlives_a_fork(void)
{
    LAPWING_SCOPE("parent");
    parents_mark = lapwing_scope_mark();
    await_child(start_child(unwind_in_child));
}

static void with_recording_off_there_is_nothing_to_unwind(void)
{
    set_setting("LAPWING_ENABLE", "0");
    try_and_unwind();
    assert_int_equal(capture()->scope_count + profile()->phase_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(laps_merge_past_the_limit),
        BOTH_CLOCKS_TEST(laps_take_bounded_room),
        BOTH_CLOCKS_TEST(laps_nest_and_take_names_made_at_run_time),
        REAL_CLOCK_TEST(a_scope_may_have_100000_children),
        BOTH_CLOCKS_TEST(unwinding_ends_what_a_longjmp_skipped),
        BOTH_CLOCKS_TEST(without_an_unwind_the_next_block_to_end_leaves_them_open),
        BOTH_CLOCKS_TEST(blocks_that_were_unwound_do_not_end_again),
        BOTH_CLOCKS_TEST(unwinding_climbs_out_of_dropped_scopes),
        BOTH_CLOCKS_TEST(a_mark_outlives_a_fork),
        REAL_CLOCK_TEST(with_recording_off_there_is_nothing_to_unwind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
