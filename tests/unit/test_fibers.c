/* Blocks that end out of turn or on another thread. A fiber's block is its token, held here. */
#include "support/stats.h"

#include "record/store.h"
#include "record/token_index.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

static uint32_t begin(const char *name)
{
    return lapwing_scope_open_dynamic_(name);
}

#define end lapwing_scope_close_

static void call(const char *name, int64_t ns)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spend(ns);
}

static void assert_total(const char *path, int64_t ns)
{
    if (clock_is_fake())
        assert_int_equal(scope(path).total_ns, ns);
}

static void a_block_that_outlasts_its_parent_keeps_its_time(void)
{
    for (int i = 0; i < 20; i++) {
        uint32_t fast = begin("fast");
        spend(1);
        uint32_t slow = begin("slow");
        spend(2);
        end(fast);
        spend(1000);
        end(slow);
    }
    capture();
    assert_tree("fast:20 slow:20");
    assert_total("fast", 20 * 3);
    assert_total("slow", 20 * 1002);
    assert_warnings("");
}

static void a_late_end_does_not_end_a_later_call_of_its_path(void)
{
    uint32_t outer = begin("outer"), first = begin("inner");
    end(outer);
    spend(100);
    outer = begin("outer");
    uint32_t second = begin("inner");
    spend(10);
    end(first);
    capture();
    assert_tree("outer:1+1 outer/inner:0+1 inner:1");
    spend(5);
    end(second);
    end(outer);
    capture();
    assert_total("inner", 110);
    assert_total("outer/inner", 15);
}

static void open_and_go_on(uint32_t *token)
{
    *token = begin("first");
    LAPWING_NEXT("second");
    LAPWING_NEXT("third");
}

static void a_block_that_went_on_to_a_sibling_is_known_by_its_token(void)
{
    uint32_t outer = begin("outer"), late, timely;
    open_and_go_on(&late);
    end(outer);
    for (int i = 0; i < 3; i++) {
        outer = begin("outer");
        open_and_go_on(&timely);
        spend(10);
        if (i == 1)
            end(late);
        end(timely);
        call("second", 0);
        end(outer);
    }
    capture();
    assert_tree("outer:4 outer/first:4 outer/second:7 outer/third:3 third:1");
    assert_total("outer/third", 30);
    assert_total("third", 20);
    assert_warnings("");
}

static uint32_t moving;

static void finish_it_in_a_scope(void)
{
    spend(MICROSECOND);
    LAPWING_SCOPE("worker");
    spend(6);
    end(moving);
    spend(1000);
}

static void move_a_request(void)
{
    moving = begin("request");
    call("parse", 30);
    run_thread(finish_it_in_a_scope);
}

static void a_block_may_end_on_another_thread(void)
{
    for (int i = 1; i <= 20; i++) {
        move_a_request();
        assert_int_equal(capture()->open_stack_count, 0);
        assert_int_equal(scope("request").count, i);
        assert_total("request", i * 1036);
    }
    call("parse", 1);
    capture();
    assert_tree("request:20 request/parse:20 worker:20 parse:1");
    assert_total("worker", 20 * 1006);
    assert_warnings("");
}

static void a_moved_call_outlives_its_process_and_not_a_reset(void)
{
    record_program(move_a_request);
    assert_tree("request:1 request/parse:1 worker:1");
    move_a_request();
    lapwing_reset();
    capture();
    assert_tree("");
    call("after", 1);
    capture();
    assert_tree("after:1");
}

static void a_block_that_was_left_may_end_on_another_thread(void)
{
    {
        LAPWING_SCOPE("scheduler");
        spend(MICROSECOND);
        moving = begin("request");
        spend(5);
    }
    run_thread(finish_it_in_a_scope);
    capture();
    assert_tree("scheduler:1 request:1 worker:1");
    assert_total("request", 1011);
}

static void begin_it(void)
{
    moving = begin("request");
}

static void a_block_that_outlives_its_thread_is_counted_as_misuse(void)
{
    run_thread(begin_it);
    finish_it_in_a_scope();
    capture();
    assert_tree("request:0+1 worker:1");
    assert_total("worker", 1006);
    assert_warnings("lost_scope");
}

static void a_timer_that_ends_late_gives_its_stat_its_own_time(void)
{
    uint32_t outer = begin("outer");
    {
        LAPWING_SCOPE_WITH("timer", LAPWING_IN_SET("set"));
        spend(1);
        end(outer);
        spend(100);
    }
    assert_stat("set", "timer", 1, 101);
    assert_total("timer", 101);
}

static void a_phase_that_ends_late_ends_no_other(void)
{
    lapwing_phase_token_ outer = lapwing_phase_open_("outer"), late = lapwing_phase_open_("late");
    lapwing_phase_close_(outer);
    {
        LAPWING_PHASE("first");
        LAPWING_PHASE("second");
        spend(MILLISECOND);
        lapwing_phase_close_(late);
        spend(MILLISECOND);
    }
    capture();
    assert_total("late", MILLISECOND);
    assert_total("first/second", 2 * MILLISECOND);
    assert_warnings("lost_phase");
}

static void a_dropped_block_ends_no_recorded_one(void)
{
    set_setting("LAPWING_MAX_DEPTH", "2");
    uint32_t outer = begin("outer"), middle = begin("middle"), dropped = begin("deep");
    end(middle);
    middle = begin("middle");
    end(dropped);
    spend(9);
    end(middle);
    end(outer);
    capture();
    assert_tree("outer:1 outer/middle:2");
    assert_total("outer/middle", 9);
    assert_warnings("too_deep");
}

enum {
    FIBERS = 300
};

/* Each has a name of its own, so that no call passes for another's recursion. */
static void any_order_gives_each_its_own_time(void)
{
    static struct {
        uint32_t token;
        int64_t start, total;
        uint64_t calls;
        char name[16];
    } fibers[FIBERS];
    set_setting("LAPWING_MAX_NAMES", "100000");
    for (int step = 0; step < 20000 + FIBERS; step++) {
        size_t i = step < 20000 ? random_below(FIBERS) : (size_t)step - 20000;
        spend((int64_t)random_below(100));
        if (fibers[i].token) {
            end(fibers[i].token);
            fibers[i].token = 0;
            fibers[i].total += lapwing_now_ns() - fibers[i].start;
            fibers[i].calls++;
        } else if (step < 20000) {
            snprintf(fibers[i].name, sizeof fibers[i].name, "fiber %zu", i);
            fibers[i].start = lapwing_now_ns();
            fibers[i].token = begin(fibers[i].name);
        }
    }
    capture();
    assert_warnings("");
    for (size_t i = 0; i < FIBERS; i++) {
        lapwing_scope_figures figures = flat(fibers[i].name);
        assert_int_equal(figures.count, fibers[i].calls);
        assert_int_equal(figures.total_ns, fibers[i].total);
        assert_int_equal(figures.open, 0);
    }
}

/* Each fiber is in a request, and goes in and out of a step of it. */
static void many_fibers_with_the_same_names_fill_no_recording(void)
{
    static const char *const steps[] = {"db", "send"};
    static struct {
        uint32_t request, step;
    } fibers[200];
    uint64_t requests = 0, turns = 0;
    set_setting("LAPWING_MEMORY_LIMIT", "2M");
    LAPWING_SCOPE("loop");
    for (size_t turn = 0; turn < 100000 + LENGTH(fibers); turn++) {
        size_t i = turn < 100000 ? random_below(LENGTH(fibers)) : turn - 100000;
        end(fibers[i].step);
        if (turn >= 100000 || random_below(2)) {
            end(fibers[i].request);
            fibers[i].request = 0;
        }
        if (turn >= 100000)
            continue;
        if (!fibers[i].request) {
            fibers[i].request = begin("request");
            requests++;
        }
        {
            LAPWING_SCOPE("parse");
            call("token", 1);
            LAPWING_NEXT("check");
            spend(2);
        }
        fibers[i].step = begin(steps[random_below(2)]);
        turns++;
    }
    capture();
    assert_warnings("");
    assert_int_equal(flat("request").count, requests);
    assert_int_equal(flat("db").count + flat("send").count, turns);
    assert_int_equal(flat("parse").total_ns, turns);
    assert_int_equal(flat("check").total_ns, 2 * turns);
    assert_int_equal(lapwing_scope_mark().depth_, 1);
}

static void many_blocks_may_wait_at_once(void)
{
    static uint32_t tokens[20000];
    for (size_t i = 0; i < LENGTH(tokens); i++) {
        LAPWING_SCOPE("poll");
        tokens[i] = begin("read");
    }
    for (size_t i = 0; i < LENGTH(tokens); i++)
        end(tokens[i]);
    capture();
    assert_tree("poll:20000 read:20000");
    assert_warnings("");
}

enum {
    WORKERS = 3,
    TURNS = 3000
};

static _Atomic uint32_t waiting;
static atomic_int finished;

/* It stays until all have finished, since a block that outlives its thread is lost. */
static void pass_blocks_on(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        uint32_t outer = turn % 3 ? 0 : begin("poll");
        uint32_t taken = atomic_exchange(&waiting, begin("task"));
        if (taken)
            end(taken);
        if (outer)
            end(outer);
    }
    if (++finished == WORKERS) {
        end(waiting);
        finished++;
    }
    while (finished <= WORKERS)
        sched_yield();
}

static void threads_may_pass_blocks_on_while_they_are_read(void)
{
    set_setting("LAPWING_MAX_DEPTH", "100000");
    set_setting("LAPWING_MAX_NAMES", "100000");
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_thread(pass_blocks_on);
    for (int i = 0; i < 20; i++)
        capture();
    for (int i = 0; i < WORKERS; i++)
        join_thread(workers[i]);
    capture();
    assert_warnings("");
    assert_int_equal(flat("task").count, WORKERS * TURNS);
    assert_int_equal(flat("task").open, 0);
    assert_int_equal(flat("poll").count, WORKERS * TURNS / 3);
}

static int nodes_tried;

static bool has_token(const struct lw_node *node, uint32_t token)
{
    nodes_tried++;
    return node->token == token;
}

static void assert_indexed(uint32_t token)
{
    nodes_tried = 0;
    lw_store_lock();
    const struct lw_node *node = lw_token_index_find(token, has_token);
    lw_store_unlock();
    assert_non_null(node);
    assert_in_range(nodes_tried, 1, 64);
}

/* Each round has a new path, one with a renewed token, and a ring. */
static void an_open_block_is_found_without_a_walk_of_the_trees(void)
{
    for (int i = 0; i < 5000; i++) {
        char name[32];
        snprintf(name, sizeof name, "job %d", i);
        uint32_t job = begin(name), ring;
        assert_indexed(job);
        open_and_go_on(&ring);
        assert_indexed(ring);
        end(job);
        job = begin(name);
        uint32_t renewed = begin("first");
        assert_indexed(renewed);
        end(renewed);
        end(job);
        end(ring);
        if (i % 2000 == 1999)
            lapwing_stat_remove(NULL, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(a_block_that_outlasts_its_parent_keeps_its_time),
        BOTH_CLOCKS_TEST(a_late_end_does_not_end_a_later_call_of_its_path),
        BOTH_CLOCKS_TEST(a_block_that_went_on_to_a_sibling_is_known_by_its_token),
        BOTH_CLOCKS_TEST(a_block_may_end_on_another_thread),
        BOTH_CLOCKS_TEST(a_moved_call_outlives_its_process_and_not_a_reset),
        BOTH_CLOCKS_TEST(a_block_that_was_left_may_end_on_another_thread),
        BOTH_CLOCKS_TEST(a_block_that_outlives_its_thread_is_counted_as_misuse),
        FAKE_CLOCK_TEST(a_timer_that_ends_late_gives_its_stat_its_own_time),
        FAKE_CLOCK_TEST(a_phase_that_ends_late_ends_no_other),
        BOTH_CLOCKS_TEST(a_dropped_block_ends_no_recorded_one),
        FAKE_CLOCK_TEST(any_order_gives_each_its_own_time),
        REAL_CLOCK_TEST(an_open_block_is_found_without_a_walk_of_the_trees),
        FAKE_CLOCK_TEST(many_fibers_with_the_same_names_fill_no_recording),
        REAL_CLOCK_TEST(many_blocks_may_wait_at_once),
        REAL_CLOCK_TEST(threads_may_pass_blocks_on_while_they_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
