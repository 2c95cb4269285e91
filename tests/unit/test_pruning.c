/* Resets and removals give their room back, and harm nothing that is still in use. */
#include "support/stats.h"

#include "record/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

static const char *numbered(const char *word, int number)
{
    static _Thread_local char name[32];
    snprintf(name, sizeof name, "%s %d", word, number);
    return name;
}

static void call(const char *name)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spend(10);
}

/* What a reset has to walk. */
static size_t count_nodes(void)
{
    size_t nodes = 0;
    for (lw_ref ref = lw_header->threads; ref; ref = ((struct lw_thread *)lw_at(ref))->next) {
        const struct lw_thread *thread = lw_at(ref);
        nodes += thread->state == LW_THREAD_FREE ? 0 : thread->node_count;
    }
    return nodes;
}

static void use_connection(int number)
{
    lapwing_stat *latency = lapwing_stat_get(numbered("connection", number), "latency");
    for (int i = 1; i < 5; i++)
        lapwing_stat_add_duration(latency, 100 * i);
}

static void removed_stats_leave_no_nodes_and_their_handles_stay_good(void)
{
    lapwing_stat *first = lapwing_stat_get("connection 0", "latency");
    lapwing_stat *kept = lapwing_stat_get("server", "accepted");
    for (int i = 0; i < 20000; i++) {
        use_connection(i);
        lapwing_stat_add_value(kept, 1);
        assert_int_equal(lapwing_stat_remove(numbered("connection", i), NULL), 0);
    }
    assert_true(count_nodes() < 200 && lw_header->size <= 256 << 10);
    assert_false(stat_is_known("connection 0", "latency"));
    lapwing_stat_add_duration(first, 7);
    assert_stat("connection 0", "latency", 1, 7);
    assert_stat("server", "accepted", 20000, 20000);
    assert_int_equal(profile()->stat_count, 2);
}

static void use_names(int from, int count)
{
    for (int i = from; i < from + count; i++) {
        LAPWING_SCOPE_DYNAMIC(numbered("request", i));
        call("parse");
        call("parse");
        LAPWING_NEXT("reply");
    }
}

static void resets_keep_the_recording_at_one_size(void)
{
    LAPWING_SCOPE("server");
    uint64_t settled = 0;
    for (int period = 0; period < 10; period++) {
        lapwing_reset();
        use_names(period * 2000, 2000);
        settled = period == 3 ? lw_header->size : settled;
    }
    assert_int_equal(lw_header->size, settled);
    assert_int_equal(capture()->scope_count, 2 + 2 * 2000);
    assert_int_equal(scope("server/request 18000/parse").count, 2);
    assert_int_equal(scope("server/reply").count, 2000);
    assert_warnings("");
}

static void fixed_names_stay_known_through_a_reset(void)
{
    for (int i = 0; i < 5000; i++)
        use_connection(i);
    lapwing_reset();
    for (int i = 0; i < 500; i++)
        call(numbered("new", i));
    assert_stat("connection 17", "latency", 0, 0);
    assert_int_equal(profile()->stat_count, 5500);
}

static void fill_the_recording(void)
{
    for (int i = 0; i < 20000; i++)
        LAPWING_COUNTER(numbered("counter", i), i);
}

static void use_the_room(void)
{
    for (int i = 0; i < 1000; i++)
        call(numbered("later", i));
}

static void a_full_recording_has_room_for_any_thread_after_a_reset(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    fill_the_recording();
    lapwing_reset();
    run_thread(use_the_room);
    assert_int_equal(capture()->scope_count, 1000);
    run_thread(fill_the_recording);
    lapwing_reset();
    use_the_room();
    assert_int_equal(capture()->scope_count, 1000);
}

static int next_number;

static void serve_one_connection(void)
{
    use_connection(next_number);
}

static void the_trees_of_exited_threads_are_pruned(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    for (; next_number < 1000; next_number++) {
        run_thread(serve_one_connection);
        if (next_number % 100)
            lapwing_stat_remove(numbered("connection", next_number), NULL);
    }
    assert_true(count_nodes() < 200);
    assert_stat("connection 500", "latency", 4, 1000);
    assert_int_equal(profile()->stat_count, 10);
}

static lapwing_span spans[200];

static void end_spans(void)
{
    for (size_t i = 1; i < LENGTH(spans); i++)
        lapwing_span_end(&spans[i]);
}

static void an_open_span_keeps_its_node_and_an_ended_one_does_not(void)
{
    for (int i = 0; i < (int)LENGTH(spans); i++)
        spans[i] = lapwing_span_begin(lapwing_stat_get(numbered("connection", i), "wait"));
    run_thread(end_spans);
    for (int i = 0; i < (int)LENGTH(spans); i++)
        lapwing_stat_remove(numbered("connection", i), NULL);
    assert_true(count_nodes() < 300);
    lapwing_stat_get("connection 1", "wait");
    assert_int_equal(read_stat("connection 1", "wait").open, 0);
    lapwing_stat_get("connection 0", "wait");
    assert_int_equal(read_stat("connection 0", "wait").open, 1);
}

static void open_and_left_calls_survive_pruning(void)
{
    uint32_t left;
    {
        LAPWING_SCOPE("poll");
        left = lapwing_scope_open_dynamic_("read");
        spend(MICROSECOND);
    }
    {
        LAPWING_SCOPE("outer");
        LAPWING_SCOPE("inner");
        for (int i = 0; i < 1000; i++) {
            call(numbered("request", i));
            lapwing_stat_remove(NULL, NULL);
        }
        assert_true(count_nodes() < 100);
    }
    lapwing_scope_close_(left);
    capture();
    assert_tree("read:1 outer:1 outer/inner:1");
    if (clock_is_fake())
        assert_int_equal(scope("read").total_ns, 11000);
}

enum {
    ROUNDS = 30000
};

static atomic_bool is_done;
static pthread_t worker;
static atomic_int handled;

static void handle_signal(int signal)
{
    (void)signal;
    char name[] = {'s', 'i', 'g', ' ', (char)('a' + handled++ % 26), '\0'};
    call(name);
}

static void work(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        LAPWING_SCOPE("work");
        lapwing_stat_add_value(lapwing_stat_get("kept", "rounds"), 1);
        use_names(i, 1);
    }
    signal(SIGUSR1, SIG_IGN);
    is_done = true;
}

static void a_thread_prunes_while_it_is_removed_from_read_and_signalled(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    call("first");
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle_signal}, NULL);
    worker = start_thread(work);
    for (int round = 0; !is_done; round++) {
        pthread_kill(worker, SIGUSR1);
        lapwing_stat_remove(NULL, NULL);
        if (round % 16 == 0)
            assert_false(
                lw_profile_is_damaged(round % 32 || SANITIZED ? capture() : load(RECORDING)));
        sched_yield();
    }
    join_thread(worker);
    assert_stat("kept", "rounds", ROUNDS, ROUNDS);
    lapwing_stat_remove(NULL, NULL);
    assert_true(count_nodes() < 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(removed_stats_leave_no_nodes_and_their_handles_stay_good),
        FAKE_CLOCK_TEST(resets_keep_the_recording_at_one_size),
        REAL_CLOCK_TEST(fixed_names_stay_known_through_a_reset),
        REAL_CLOCK_TEST(a_full_recording_has_room_for_any_thread_after_a_reset),
        REAL_CLOCK_TEST(the_trees_of_exited_threads_are_pruned),
        REAL_CLOCK_TEST(an_open_span_keeps_its_node_and_an_ended_one_does_not),
        BOTH_CLOCKS_TEST(open_and_left_calls_survive_pruning),
        REAL_CLOCK_TEST(a_thread_prunes_while_it_is_removed_from_read_and_signalled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
