/* Many threads: their own trees, their exit, and reading while they record. */
#include "support/support.h"

#include "record/store.h"

#include <stdatomic.h>
#include <sys/prctl.h>

static void serve(void)
{
    for (int i = 1; i <= 3; i++) {
        LAPWING_SCOPE("request");
        spend(5);
        LAPWING_SCOPE("parse");
        spend(i * 1000);
    }
}

static void a_thread_does_not_nest_inside_its_creator(void)
{
    LAPWING_SCOPE("main");
    spend(MILLISECOND);
    run_thread(serve);
    capture();
    assert_tree("main:0+1 request:3 request/parse:3");
    assert_int_equal(profile()->processes[0].threads, 2);
}

static void check_exited_threads(const char *kept)
{
    set_setting("LAPWING_KEEP_THREADS", kept);
    for (int i = 0; i < 10; i++)
        run_thread(serve);
    capture();
    assert_tree("request:30 request/parse:30");
    assert_int_equal(profile()->processes[0].threads, 10);
    assert_int_equal(profile()->scopes[0].threads, 10);
    assert_int_equal(scope("request").self_ns, 150);
    lapwing_scope_figures parse = scope("request/parse");
    assert_int_equal(parse.total_ns, 60000);
    assert_int_equal(parse.min_ns, 1000);
    assert_int_equal(parse.max_ns, 3000);
    assert_near(parse.p50_ns, 2000, 0.02);
    assert_near(parse.p90_ns, 3000, 0.02);
    assert_warnings("");
}

static void kept_threads_keep_their_figures(void)
{
    check_exited_threads("64");
}

static void folded_threads_keep_their_figures(void)
{
    check_exited_threads("0");
}

static void kept_and_folded_threads_add_up(void)
{
    check_exited_threads("4");
}

static void use_many_paths(void)
{
    for (int i = 0; i < 300; i++) {
        char name[16];
        snprintf(name, sizeof name, "op%d", i % 100);
        LAPWING_SCOPE_DYNAMIC(name);
    }
}

static void the_memory_of_exited_threads_is_reused(void)
{
    set_setting("LAPWING_KEEP_THREADS", "2");
    for (int i = 0; i < 10; i++)
        run_thread(use_many_paths);
    double settled = capture()->processes[0].recording_bytes;
    for (int i = 0; i < 200; i++)
        run_thread(use_many_paths);
    assert_near(capture()->processes[0].recording_bytes, settled, 0);
    assert_int_equal(scope("op99").count, 3 * 210);
}

static void use_new_paths(void)
{
    static int number;
    for (int i = 0; i < 100; i++) {
        char name[16];
        snprintf(name, sizeof name, "op%d", number++ / 2);
        LAPWING_SCOPE_DYNAMIC(name);
    }
}

static void a_fold_that_runs_out_of_room_loses_no_call(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    for (int i = 0; i < 150; i++)
        run_thread(use_new_paths);
    capture();
    uint64_t calls = strtoull(warning("no_room"), NULL, 10);
    for (size_t i = 0; i < profile()->scope_count; i++)
        calls += profile()->scopes[i].time.count;
    assert_int_equal(calls, 150 * 100);
}

static void clean_up(void *unused)
{
    (void)unused;
    LAPWING_SCOPE("clean up");
}

static void serve_then_clean_up(void)
{
    static pthread_key_t key;
    serve();
    assert_int_equal(pthread_key_create(&key, clean_up), 0);
    pthread_setspecific(key, &key);
}

static void a_scope_in_a_later_thread_destructor_is_kept(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    run_thread(serve_then_clean_up);
    run_thread(serve_then_clean_up);
    capture();
    assert_tree("request:6 request/parse:6 clean up:2");
}

static pthread_barrier_t meeting;

static void wait_in_a_scope(void)
{
    prctl(PR_SET_NAME, "decoder");
    LAPWING_SCOPE("loop");
    LAPWING_SCOPE("wait");
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
}

static void a_capture_shows_where_another_thread_is(void)
{
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t thread = start_thread(wait_in_a_scope);
    pthread_barrier_wait(&meeting);
    spend(SECOND);
    assert_int_equal(capture()->open_stack_count, 1);
    const struct lw_open_stack *stack = &profile()->open_stacks[0];
    assert_string_equal(stack->thread_name, "decoder");
    assert_string_equal(profile()->scopes[stack->scope].name, "wait");
    assert_near(stack->elapsed_ns, SECOND, 0);
    pthread_barrier_wait(&meeting);
    join_thread(thread);
}

static atomic_bool stopping;
static _Atomic uint64_t rounds;

static int run_once(void *context, uint64_t iteration)
{
    (void)context;
    LAPWING_SCOPE_SAMPLED("lookup", 4);
    LAPWING_COUNTER("iteration", iteration);
    return 0;
}

static void work_a_round(void)
{
    use_many_paths();
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = 10;
    assert_int_equal(lapwing_phase_run("execute", run_once, NULL, &options, NULL), 0);
    atomic_fetch_add_explicit(&rounds, 1, memory_order_relaxed);
}

static void work_steadily(void)
{
    while (!atomic_load_explicit(&stopping, memory_order_relaxed))
        work_a_round();
}

static void work_on_short_threads(void)
{
    while (!atomic_load_explicit(&stopping, memory_order_relaxed))
        run_thread(work_a_round);
}

static void assert_every_summary_is_sound(void)
{
    for (size_t i = 0; i < profile()->scope_count; i++) {
        const struct lw_summary *time = &profile()->scopes[i].time;
        assert_false(time->histogram_lost);
        assert_true(time->count == 0 || time->min <= time->max);
        assert_true(time->count == 0 || time->total <= time->max * (double)time->count * 1.001);
    }
}

static void captures_are_consistent_while_threads_record_and_exit(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    work_a_round();
    pthread_t threads[] = {start_thread(work_steadily), start_thread(work_on_short_threads),
                           start_thread(work_on_short_threads)};
    for (int captures = 0; captures < 30 || rounds < 100; captures++) {
        uint64_t before = atomic_load_explicit(&rounds, memory_order_relaxed);
        capture();
        uint64_t after = atomic_load_explicit(&rounds, memory_order_relaxed);
        assert_in_range(scope("op0").count, 3 * before, 3 * (after + LENGTH(threads)));
        assert_every_summary_is_sound();
        assert_warnings("");
    }
    stopping = true;
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
    capture();
    assert_int_equal(scope("op99").count, 3 * rounds);
    assert_int_equal(scope("execute/lookup").count, 10 * rounds);
    assert_int_equal(counter("iteration")->values.count, 10 * rounds);
    assert_int_equal(profile()->phases[0].kept_runs, 10 * rounds);
}

static void start_together(void)
{
    pthread_barrier_wait(&meeting);
    serve();
}

static void start_many_together(void)
{
    pthread_t threads[16];
    pthread_barrier_init(&meeting, NULL, LENGTH(threads));
    for (size_t i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(start_together);
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
}

static void threads_that_race_to_start_share_one_recording(void)
{
    record_program(start_many_together);
    assert_tree("request:48 request/parse:48");
    assert_int_equal(profile()->process_count, 1);
    assert_int_equal(profile()->processes[0].threads, 16);
}

static void the_slabs_of_two_threads_have_a_page_between_them(void)
{
    const size_t slab_bytes = 4096, page_bytes = 4096;
    run_thread(serve);
    serve();
    const struct lw_thread *second = lw_at(lw_header->threads), *first = lw_at(second->next);
    assert_in_range((size_t)(second->extents - first->extents) * LW_REF_UNIT,
                    slab_bytes + page_bytes, slab_bytes + 3 * page_bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(a_thread_does_not_nest_inside_its_creator),
        FAKE_CLOCK_TEST(the_slabs_of_two_threads_have_a_page_between_them),
        FAKE_CLOCK_TEST(kept_threads_keep_their_figures),
        FAKE_CLOCK_TEST(folded_threads_keep_their_figures),
        FAKE_CLOCK_TEST(kept_and_folded_threads_add_up),
        FAKE_CLOCK_TEST(the_memory_of_exited_threads_is_reused),
        BOTH_CLOCKS_TEST(a_fold_that_runs_out_of_room_loses_no_call),
        REAL_CLOCK_TEST(a_scope_in_a_later_thread_destructor_is_kept),
        FAKE_CLOCK_TEST(a_capture_shows_where_another_thread_is),
        REAL_CLOCK_TEST(captures_are_consistent_while_threads_record_and_exit),
        REAL_CLOCK_TEST(threads_that_race_to_start_share_one_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
