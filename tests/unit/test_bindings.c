/* The plain functions for other languages, and calls that are suspended. */
#include "support/stats.h"

#include "api/ranges.h"

#include <math.h>
#include <stdio.h>

static uint32_t enter(const char *name)
{
    return lapwing_scope_enter(lapwing_name_get(name));
}

static void leaf(const char *name, int64_t ns)
{
    uint32_t token = enter(name);
    spend(ns);
    lapwing_scope_exit(token);
}

static lapwing_call begin(const char *name)
{
    lapwing_call call;
    assert_true(lapwing_call_begin(&call, lapwing_name_get(name)));
    return call;
}

static void assert_longest(const char *path, int64_t ns)
{
    if (clock_is_fake())
        assert_int_equal(scope(path).max_ns, ns);
}

static void functions_and_macros_share_their_rows(void)
{
    assert_ptr_equal(lapwing_name_get("inner"), lapwing_name_get((char[]){"inner"}));
    for (int i = 0; i < 3; i++) {
        uint32_t outer = enter("outer");
        leaf("inner", 5);
        {
            LAPWING_SCOPE("inner");
            LAPWING_COUNTER("depth", 1);
        }
        lapwing_counter_set(lapwing_name_get("depth"), 7);
        lapwing_scope_exit(outer);
    }
    capture();
    assert_tree("outer:3 outer/inner:6");
    assert_near(counter("depth")->values.total, 24, 0);
    assert_warnings("");
}

static void with_recording_off_each_takes_null(void)
{
    set_setting("LAPWING_ENABLE", "0");
    const lapwing_name *name = lapwing_name_get("a");
    lapwing_call call;
    assert_null(name);
    assert_int_equal(lapwing_scope_enter(name), 0);
    assert_null(lapwing_phase_begin(name));
    assert_false(lapwing_call_begin(&call, name));
    lapwing_call_switch(&call);
    lapwing_call_turn(&call, 0);
    assert_false(lapwing_call_move(&call, 0));
    lapwing_call_end(&call, 0);
    lapwing_scope_exit(0);
    lapwing_phase_end(NULL);
    lapwing_counter_set(name, 1);
    lapwing_fact_set("a", "b");
    assert_int_equal(capture()->scope_count, 0);
}

static void facts_that_keep_changing_leave_room_for_scopes(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    for (int i = 0; i < 100000; i++)
        lapwing_fact_set("model", "the same");
    capture();
    assert_warnings("");
    for (int i = 0; i < 100000; i++) {
        char value[16];
        snprintf(value, sizeof value, "%d", i);
        lapwing_fact_set("step", value);
    }
    leaf("after", 1);
    capture();
    assert_tree("after:1");
    assert_string_not_equal(warning_codes(), "");
}

static lapwing_phase *moved_phase;

static void end_moved_phase(void)
{
    lapwing_phase_end(moved_phase);
}

static void runs_of_a_phase_may_overlap_and_move(void)
{
    lapwing_phase *first = lapwing_phase_begin(lapwing_name_get("load"));
    spend(10);
    moved_phase = lapwing_phase_begin(lapwing_name_get("load"));
    spend(100);
    lapwing_phase_end(first);
    spend(1000);
    run_thread(end_moved_phase);
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_profile_phase(capture(), "load", &result), 0);
    assert_int_equal(result.min_ns, 110);
    assert_int_equal(result.max_ns, 1100);
    assert_warnings("");
    lapwing_phase_result_free(&result);
}

static void calls_that_take_turns_keep_their_times_and_parents(void)
{
    uint32_t loop = enter("loop");
    lapwing_call a = begin("a");
    spend(1);
    lapwing_call_switch(NULL);
    lapwing_call b = begin("b");
    for (int i = 0; i < 3; i++) {
        lapwing_call_switch(&a);
        leaf("in a", 10);
        lapwing_call_switch(NULL);
        leaf("between", 100);
        lapwing_call_switch(&b);
        leaf("in b", 1000);
    }
    capture();
    assert_tree("loop:0+1 loop/a:0+1 loop/a/in a:3 loop/b:0+1 loop/b/in b:3 loop/between:3");
    lapwing_call_end(&a, 0);
    leaf("in b", 0);
    lapwing_call_end(&b, 330);
    lapwing_call_end(&b, 0);
    leaf("between", 0);
    lapwing_scope_exit(loop);
    capture();
    assert_tree("loop:1 loop/a:1 loop/a/in a:3 loop/b:1 loop/b/in b:4 loop/between:4");
    assert_longest("loop/a", 3331);
    assert_longest("loop/b", 3000);
    assert_int_equal(scope("loop").total_ns, scope("loop").max_ns);
    assert_warnings("");
}

static void other_scopes_may_end_while_the_thread_is_in_a_call(void)
{
    const struct lw_range_calls *ranges = lapwing_private_range_calls(lapwing_version());
    lapwing_call call = begin("call");
    lapwing_call_switch(NULL);
    for (int i = 0; i < 2; i++) {
        uint32_t block = enter("block");
        lapwing_call_switch(&call);
        lapwing_scope_exit(block);
        LAPWING_BEGIN("pair");
        lapwing_call_switch(&call);
        LAPWING_END();
        struct lw_range range;
        ranges->open(&range, &(struct lw_range_name){.text = "range"});
        lapwing_call_switch(&call);
        ranges->close(&range);
    }
    lapwing_call_end(&call, 0);
    capture();
    assert_tree("call:1 block:2 pair:2 range:2");
    assert_warnings("");
}

static void a_call_may_end_around_a_scope(void)
{
    for (int i = 0; i < 3; i++) {
        lapwing_call call = begin("call");
        leaf("inner", 1);
        uint32_t inner = enter("inner");
        if (i)
            lapwing_call_end(&call, 0);
        lapwing_scope_exit(inner);
        leaf("next", 1);
        lapwing_call_end(&call, 0);
    }
    capture();
    assert_tree("call:3 call/inner:6 call/next:1 next:2");
    assert_warnings("");
}

static void time_after_a_parents_end_is_not_cut(void)
{
    uint32_t loop = enter("loop");
    lapwing_call request = begin("request");
    spend(500);
    lapwing_call handler = begin("handler");
    lapwing_call task = begin("task");
    spend(10);
    lapwing_call_end(&handler, 0);
    spend(20);
    lapwing_call_end(&request, 0);
    leaf("resize", 4000);
    capture();
    assert_int_equal(scope("loop/request/handler/task/resize").total_ns, 4000);
    lapwing_call_end_late(&task, 0, (int64_t[]){4020, 4000}, 2);
    lapwing_scope_exit(loop);
    capture();
    assert_int_equal(scope("loop/request/handler/task/resize").total_ns, 4000);
    assert_int_equal(scope("loop/request/handler/task").total_ns, 4030);
    assert_int_equal(scope("loop/request").self_ns, 500);
    assert_int_equal(scope("loop").total_ns, 4530);
    assert_warnings("");
}

static void only_what_overlapped_in_the_parent_is_lowered(void)
{
    uint32_t outer = enter("outer"), inner = enter("inner");
    lapwing_call first = begin("call");
    lapwing_call_switch(NULL);
    lapwing_call second = begin("call");
    lapwing_call_switch(NULL);
    spend(100);
    lapwing_scope_exit(inner);
    lapwing_scope_exit(outer);
    leaf("later", 1000);
    lapwing_call_end(&first, 0);
    lapwing_call_end(&second, 0);
    capture();
    assert_tree("outer:1 outer/inner:1 outer/inner/call:2 later:1");
    assert_int_equal(scope("outer/inner/call").total_ns, 2100);
    assert_int_equal(scope("later").total_ns, 1000);
    lapwing_reset();
    leaf("outer", 5);
    capture();
    assert_int_equal(scope("outer").total_ns, 5);
}

static void a_call_moves_only_to_another_path(void)
{
    uint32_t token = enter("warmup");
    lapwing_call call = begin("loader");
    spend(7);
    lapwing_call_switch(NULL);
    lapwing_scope_exit(token);
    for (int i = 0; i < 3; i++) {
        token = enter("step");
        spend(1);
        assert_int_equal(lapwing_call_move(&call, 1), i == 0);
        lapwing_call_switch(&call);
        spend(100);
        lapwing_call_switch(NULL);
        lapwing_scope_exit(token);
    }
    lapwing_call_end(&call, 2);
    capture();
    assert_tree("warmup:1 warmup/loader:1 step:3 step/loader:1");
    assert_int_equal(scope("warmup").total_ns, 7);
    assert_int_equal(scope("step/loader").total_ns, 300);
    assert_int_equal(scope("step").total_ns, 303);
}

static lapwing_call moved;

static void begin_moved(void)
{
    LAPWING_SCOPE("first");
    moved = begin("call");
    leaf("step", 10);
}

static void end_moved(void)
{
    spend(MILLISECOND);
    LAPWING_SCOPE("second");
    lapwing_call_switch(&moved);
    leaf("step", 100);
    lapwing_call_end(&moved, 0);
    leaf("after", 1);
}

static void a_call_may_move_between_threads(void)
{
    run_thread(begin_moved);
    run_thread(end_moved);
    capture();
    assert_tree("first:1 first/call:1 first/call/step:2 second:1 second/after:1");
    assert_longest("first/call", MILLISECOND + 110);
    assert_warnings("");
}

static void a_call_may_outlive_its_threads_tree(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    a_call_may_move_between_threads();
}

static struct {
    bool has_begun;
    int64_t idle_ns, idle_since_ns;
} loader;

static void resume_loader(void)
{
    if (!loader.has_begun)
        moved = begin("loader");
    else
        loader.idle_ns += lapwing_now_ns() - loader.idle_since_ns;
    loader.has_begun = true;
    lapwing_call_turn(&moved, loader.idle_ns);
    lapwing_call_switch(&moved);
}

/* 100 ns in the loader, and 7 beside it. */
static void take_step(void)
{
    uint32_t token = enter("step");
    resume_loader();
    spend(100);
    lapwing_call_turn(&moved, loader.idle_ns);
    loader.idle_since_ns = lapwing_now_ns();
    lapwing_call_switch(NULL);
    spend(7);
    lapwing_scope_exit(token);
    spend(1000);
}

static void end_loader(void)
{
    resume_loader();
    lapwing_call_end(&moved, loader.idle_ns);
}

static int64_t loader_ns(void)
{
    const struct lw_scope *loading = &capture()->scopes[1];
    assert_string_equal(loading->name, "loader");
    return llround(lw_scope_total_ns(loading) + loading->open_ns);
}

static void assert_steps(int64_t steps)
{
    assert_int_equal(loader_ns(), 100 * steps);
    assert_int_equal(scope("step").self_ns, 7 * steps);
    assert_warnings("");
}

static void turns_count_before_their_call_ends(void)
{
    for (int i = 0; i < 5; i++)
        take_step();
    assert_steps(5);
    assert_tree("step:5 step/loader:0+1");
    uint32_t token = enter("step");
    resume_loader();
    spend(30);
    assert_int_equal(loader_ns(), 530);
    spend(70);
    lapwing_call_end(&moved, loader.idle_ns);
    spend(7);
    lapwing_scope_exit(token);
    assert_steps(6);
    assert_int_equal(flat("loader").total_ns, 600);
}

static void a_reset_takes_the_turns_so_far(void)
{
    for (int i = 0; i < 5; i++)
        take_step();
    lapwing_reset();
    take_step();
    assert_steps(1);
    assert_tree("step:1 step/loader:0+1");
    end_loader();
    capture();
    assert_tree("step:1 step/loader:1");
    assert_int_equal(flat("loader").total_ns, 600);
}

static void each_turn_is_on_the_thread_that_ran_it(void)
{
    take_step();
    run_thread(take_step);
    take_step();
    run_thread(take_step);
    assert_steps(4);
    run_thread(end_loader);
    assert_steps(4);
    assert_tree("step:4 step/loader:1");
    assert_longest("step/loader", 400);
    assert_int_equal(flat("loader").total_ns, 400);
    assert_int_equal(read_stat(NULL, "loader").slow, 0);
}

static void turns_outlive_their_threads_trees(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    run_thread(take_step);
    run_thread(take_step);
    take_step();
    end_loader();
    assert_steps(3);
    assert_int_equal(flat("loader").total_ns, 300);
}

static void end_the_parents_call(void)
{
    lapwing_call_switch(&moved);
    leaf("child", 1);
    lapwing_call_end(&moved, 0);
    capture();
    assert_tree("child:1");
    assert_warnings("");
}

static void a_call_belongs_to_the_process_that_began_it(void)
{
    moved = begin("call");
    await_child(start_child(end_the_parents_call));
    lapwing_call_end(&moved, 0);
    capture();
    assert_tree("call:1");
}

static void make_paths(const char *stem)
{
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s %d", stem, i);
        LAPWING_SCOPE_DYNAMIC(name);
    }
}

static void a_reset_frees_neither_a_call_nor_the_way_back(void)
{
    lapwing_call call = begin("call");
    lapwing_call_switch(NULL);
    make_paths("old");
    uint32_t outer = enter("outer");
    leaf("earlier", 1);
    lapwing_call_switch(&call);
    lapwing_reset();
    make_paths("new");
    lapwing_call_end(&call, 0);
    leaf("later", 1);
    lapwing_scope_exit(outer);
    capture();
    assert_int_equal(scope("call").count, 1);
    assert_int_equal(scope("call").open, 0);
    assert_int_equal(scope("outer/later").count, 1);
}

enum {
    MOST_CALLS = 16,
    MOST_BLOCKS = 4
};

static void any_order_counts_each_call_once(void)
{
    static const char *const names[] = {"a", "b"};
    lapwing_call calls[MOST_CALLS] = {0};
    uint32_t blocks[MOST_BLOCKS];
    uint64_t open = 0, begun = 0, entered = 0;
    for (int step = 0; step < 20000; step++) {
        lapwing_call *call = &calls[random_below(MOST_CALLS)];
        uint64_t choice = random_below(6);
        spend(1);
        if (choice == 0) {
            lapwing_call_end(call, 0);
            lapwing_call_switch(random_below(2) ? NULL : &calls[0]);
            *call = begin(names[random_below(2)]);
            begun++;
        } else if (choice <= 2) {
            if (random_below(2))
                lapwing_call_turn(call, 0);
            lapwing_call_switch(choice == 1 ? call : NULL);
        } else if (choice == 3 && open < MOST_BLOCKS) {
            blocks[open++] = enter("block");
            entered++;
        } else if (open) {
            lapwing_scope_exit(blocks[--open]);
        }
    }
    while (open)
        lapwing_scope_exit(blocks[--open]);
    for (size_t i = 0; i < MOST_CALLS; i++)
        lapwing_call_end(&calls[i], 0);
    leaf("last", 1);
    capture();
    assert_int_equal(flat("a").count + flat("b").count, begun);
    assert_int_equal(flat("block").count, entered);
    assert_int_equal(flat("a").open + flat("b").open + flat("block").open, 0);
    assert_true(has_scope("last"));
    assert_warnings("");
}

static struct {
    pthread_mutex_t lock;
    lapwing_call calls[MOST_CALLS];
    size_t next;
    uint64_t begun;
} passed = {.lock = PTHREAD_MUTEX_INITIALIZER};

static lapwing_call exchange(lapwing_call call)
{
    pthread_mutex_lock(&passed.lock);
    lapwing_call *place = &passed.calls[passed.next++ % MOST_CALLS], taken = *place;
    *place = call;
    passed.begun++;
    pthread_mutex_unlock(&passed.lock);
    return taken;
}

static void pass_calls_on(void)
{
    for (int i = 0; i < 200; i++) {
        LAPWING_SCOPE("worker");
        lapwing_call call = begin("call");
        lapwing_call_turn(&call, 0);
        call = exchange(call);
        lapwing_call_switch(&call);
        leaf("step", 0);
        lapwing_call_turn(&call, 0);
        lapwing_call_end(&call, 0);
    }
}

static void threads_may_pass_calls_on_as_they_exit_and_are_read(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    for (int round = 0; round < 10; round++) {
        pthread_t threads[3];
        for (size_t i = 0; i < LENGTH(threads); i++)
            threads[i] = start_thread(pass_calls_on);
        capture();
        for (size_t i = 0; i < LENGTH(threads); i++)
            join_thread(threads[i]);
    }
    for (size_t i = 0; i < MOST_CALLS; i++)
        lapwing_call_end(&passed.calls[i], 0);
    capture();
    assert_int_equal(scope("worker/call").count, passed.begun);
    assert_int_equal(scope("worker/call").open, 0);
    assert_warnings("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(functions_and_macros_share_their_rows),
        REAL_CLOCK_TEST(with_recording_off_each_takes_null),
        REAL_CLOCK_TEST(facts_that_keep_changing_leave_room_for_scopes),
        FAKE_CLOCK_TEST(runs_of_a_phase_may_overlap_and_move),
        BOTH_CLOCKS_TEST(calls_that_take_turns_keep_their_times_and_parents),
        BOTH_CLOCKS_TEST(other_scopes_may_end_while_the_thread_is_in_a_call),
        BOTH_CLOCKS_TEST(a_call_may_end_around_a_scope),
        FAKE_CLOCK_TEST(time_after_a_parents_end_is_not_cut),
        FAKE_CLOCK_TEST(only_what_overlapped_in_the_parent_is_lowered),
        FAKE_CLOCK_TEST(a_call_moves_only_to_another_path),
        BOTH_CLOCKS_TEST(a_call_may_move_between_threads),
        BOTH_CLOCKS_TEST(a_call_may_outlive_its_threads_tree),
        FAKE_CLOCK_TEST(turns_count_before_their_call_ends),
        FAKE_CLOCK_TEST(a_reset_takes_the_turns_so_far),
        FAKE_CLOCK_TEST(each_turn_is_on_the_thread_that_ran_it),
        FAKE_CLOCK_TEST(turns_outlive_their_threads_trees),
        REAL_CLOCK_TEST(a_call_belongs_to_the_process_that_began_it),
        BOTH_CLOCKS_TEST(a_reset_frees_neither_a_call_nor_the_way_back),
        BOTH_CLOCKS_TEST(any_order_counts_each_call_once),
        REAL_CLOCK_TEST(threads_may_pass_calls_on_as_they_exit_and_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
