/* The phase harness and LAPWING_PHASE: runs, times and CPU. */
#include "support/support.h"

#include <math.h>
#include <signal.h>
#include <sys/time.h>

/* What the callbacks do, and what they saw. */
struct script {
    const int64_t *run_ns; /* Null gives each run 100 ns. */
    int cores;
    uint64_t failing_run, failing_after; /* Counted from 1. */
    char calls[64];
};

static void note_call(struct script *script, char kind, uint64_t iteration)
{
    size_t used = strlen(script->calls);
    snprintf(script->calls + used, sizeof script->calls - used, "%c%d ", kind, (int)iteration);
}

static int run(void *context, uint64_t iteration)
{
    struct script *script = context;
    LAPWING_SCOPE("step");
    note_call(script, 'r', iteration);
    spend_on_cores(script->run_ns ? script->run_ns[iteration] : 100, script->cores);
    return iteration + 1 == script->failing_run ? 7 : 0;
}

static int after(void *context, uint64_t iteration)
{
    struct script *script = context;
    note_call(script, 'a', iteration);
    spend_on_cores(MILLISECOND, 8);
    return iteration + 1 == script->failing_after ? -9 : 0;
}

static lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);

static int execute(struct script *script, lapwing_phase_options options)
{
    options.size = sizeof options;
    lapwing_phase_result_free(&result);
    return lapwing_phase_run("execute", run, script, &options, &result);
}

static void read_back(void)
{
    lapwing_phase_result_free(&result);
    assert_int_equal(lapwing_profile_phase(capture(), "execute", &result), 0);
}

static const int64_t five_runs[] = {16000, 1000, 8000, 2000, 4000};

static void assert_figures_of_five_runs(void)
{
    assert_int_equal(result.runs, 5);
    assert_memory_equal(result.run_ns, five_runs, sizeof five_runs);
    assert_int_equal(result.total_ns, 31000);
    assert_int_equal(result.first_ns, 16000);
    assert_int_equal(result.min_ns, 1000);
    assert_int_equal(result.mean_ns, 6200);
    assert_int_equal(result.geomean_ns, 4000);
    assert_int_equal(result.p50_ns, 4000);
    assert_int_equal(result.p90_ns, LAPWING_UNKNOWN);
    assert_int_equal(result.p99_ns, LAPWING_UNKNOWN);
    assert_int_equal(result.max_ns, 16000);
    assert_near(result.cpu_cores, 3, 0);
}

static void every_figure_is_exact_and_recorded(void)
{
    struct script script = {.run_ns = five_runs, .cores = 3};
    assert_int_equal(execute(&script, (lapwing_phase_options){.runs = 5}), 0);
    assert_string_equal(script.calls, "r0 r1 r2 r3 r4 ");
    assert_figures_of_five_runs();
    read_back();
    assert_figures_of_five_runs();
    assert_tree("execute:5 execute/step:5");
}

static void it_measures_while_recording_is_off(void)
{
    set_setting("LAPWING_ENABLE", "0");
    struct script script = {.run_ns = five_runs, .cores = 3};
    assert_int_equal(execute(&script, (lapwing_phase_options){.runs = 5}), 0);
    assert_figures_of_five_runs();
    assert_true(result.end_rss_bytes > 0);
}

static void the_after_callback_and_the_delay_are_untimed(void)
{
    struct script script = {.run_ns = five_runs, .cores = 3};
    int64_t started = lapwing_now_ns();
    execute(&script, (lapwing_phase_options){.runs = 5, .after = after, .delay_ns = SECOND});
    assert_string_equal(script.calls, "r0 a0 r1 a1 r2 a2 r3 a3 r4 a4 ");
    assert_figures_of_five_runs();
    assert_int_equal(lapwing_now_ns() - started, 31000 + 5 * MILLISECOND + 4 * SECOND);
    capture();
    assert_int_equal(scope("execute").total_ns, 31000);
}

static volatile sig_atomic_t interrupted;

static void note_interruption(int number)
{
    interrupted = number;
}

static void the_delay_resumes_after_a_signal(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_interruption}, NULL);
    capture();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    int64_t started = lapwing_now_ns();
    execute(&(struct script){0}, (lapwing_phase_options){.runs = 2, .delay_ns = 60 * MILLISECOND});
    assert_true(lapwing_now_ns() - started >= 60 * MILLISECOND);
    signal(SIGALRM, SIG_IGN);
    assert_true(interrupted);
}

static void a_failing_run_stops_the_phase_and_is_left_out(void)
{
    struct script script = {.failing_run = 3};
    int64_t started = lapwing_now_ns();
    lapwing_phase_options options = {.runs = UINT64_MAX, .after = after, .delay_ns = SECOND};
    assert_int_equal(execute(&script, options), LAPWING_ERROR_CALLBACK);
    assert_string_equal(script.calls, "r0 a0 r1 a1 r2 ");
    assert_true(lapwing_now_ns() - started < 3 * SECOND);
    assert_int_equal(result.callback_status, 7);
    assert_int_equal(result.runs, 2);
    assert_int_equal(result.total_ns, 200);
    read_back();
    assert_int_equal(result.runs, 2);
    assert_true(profile()->phases[0].failed);
}

static void a_failing_after_callback_keeps_its_run(void)
{
    struct script script = {.failing_after = 2};
    lapwing_phase_options options = {.runs = 5, .after = after};
    assert_int_equal(execute(&script, options), LAPWING_ERROR_CALLBACK);
    assert_string_equal(script.calls, "r0 a0 r1 a1 ");
    assert_int_equal(result.callback_status, -9);
    assert_int_equal(result.runs, 2);
}

static void assert_empty_result(void)
{
    assert_int_equal(result.runs, 0);
    assert_null(result.run_ns);
    assert_int_equal(result.total_ns, 0);
    const int64_t unknown[] = {result.first_ns,   result.min_ns, result.mean_ns,
                               result.geomean_ns, result.p50_ns, result.p90_ns,
                               result.p99_ns,     result.max_ns, result.peak_rss_bytes};
    for (size_t i = 0; i < LENGTH(unknown); i++)
        assert_int_equal(unknown[i], LAPWING_UNKNOWN);
    assert_true(isnan(result.cpu_cores));
}

static void zero_runs_give_an_empty_result(void)
{
    struct script script = {0};
    assert_int_equal(execute(&script, (lapwing_phase_options){.after = after}), 0);
    assert_string_equal(script.calls, "");
    assert_empty_result();
    assert_int_equal(capture()->phase_count, 0);
}

static void a_failing_first_run_gives_an_empty_result(void)
{
    execute(&(struct script){.failing_run = 1}, (lapwing_phase_options){.runs = 5});
    assert_empty_result();
    read_back();
    assert_empty_result();
}

static void bad_arguments_are_refused_before_any_run(void)
{
    struct script script = {0};
    const int statuses[] = {
        lapwing_phase_run(NULL, run, &script, NULL, NULL),
        lapwing_phase_run("execute", NULL, &script, NULL, NULL),
        lapwing_phase_run("execute", run, &script, &(lapwing_phase_options){.runs = 1}, NULL),
        lapwing_phase_run("execute", run, &script, NULL, &(lapwing_phase_result){0}),
        execute(&script, (lapwing_phase_options){.runs = 1, .delay_ns = -1})};
    for (size_t i = 0; i < LENGTH(statuses); i++)
        assert_int_equal(statuses[i], LAPWING_ERROR_ARGUMENT);
    assert_string_equal(script.calls, "");
}

static void a_newer_callers_larger_struct_keeps_its_tail(void)
{
    struct {
        lapwing_phase_result known;
        int64_t added;
    } newer = {.known.size = sizeof newer, .added = 42};
    assert_int_equal(lapwing_phase_run("once", run, &(struct script){0}, NULL, &newer.known), 0);
    assert_int_equal(newer.known.runs, 1);
    assert_int_equal(newer.known.size, sizeof newer);
    assert_int_equal(newer.added, 42);
    lapwing_phase_result_free(&newer.known);
}

static void blocks_and_harnesses_of_one_name_are_one_phase(void)
{
    for (size_t i = 0; i < 3; i++) {
        LAPWING_PHASE("execute");
        spend_on_cores(five_runs[i], 3);
    }
    spend(SECOND);
    execute(&(struct script){.run_ns = five_runs + 3, .cores = 3},
            (lapwing_phase_options){.runs = 2});
    read_back();
    assert_figures_of_five_runs();
}

static void phases_nest_and_are_listed_as_they_started(void)
{
    {
        LAPWING_PHASE("warmup");
        spend(MILLISECOND);
        LAPWING_PHASE("any name, even this");
        spend(MILLISECOND);
    }
    assert_int_equal(capture()->phase_count, 2);
    assert_tree("warmup:1 warmup/any name, even this:1");
    assert_string_equal(profile()->phases[0].name, "warmup");
    assert_near(profile()->phases[0].time.total, 2 * MILLISECOND, 0);
}

static int take_iteration_ns(void *context, uint64_t iteration)
{
    (void)context;
    spend((int64_t)iteration);
    return 0;
}

static void run_many_times(uint64_t runs)
{
    lapwing_phase_options options = {.size = sizeof options, .runs = runs};
    assert_int_equal(lapwing_phase_run("execute", take_iteration_ns, NULL, &options, &result), 0);
    for (uint64_t i = 0; i < runs; i++)
        assert_int_equal(result.run_ns[i], i);
}

static void every_run_time_is_kept_in_order(void)
{
    run_many_times(20000);
    read_back();
    for (uint64_t i = 0; i < 20000; i++)
        assert_int_equal(result.run_ns[i], i);
}

static void runs_that_find_no_room_still_count(void)
{
    set_setting("LAPWING_MEMORY_LIMIT", "1M");
    run_many_times(40001);
    read_back();
    assert_int_equal(result.runs, 40001);
    assert_null(result.run_ns);
    assert_int_equal(result.mean_ns, 20000);
    assert_int_equal(result.max_ns, 40000);
    assert_int_equal(result.p50_ns, LAPWING_UNKNOWN);
    assert_warnings("runs_dropped");
}

static jmp_buf escape;

static int jump_out(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    longjmp(escape, 1);
}

/* Were anything of the harness still in use on the stack, this would spoil it. */
__attribute__((noinline)) static void execute_over_a_soiled_stack(void)
{
    volatile char stack[8192];
    for (size_t i = 0; i < sizeof stack; i++)
        stack[i] = 0x5a;
    assert_int_equal(execute(&(struct script){0}, (lapwing_phase_options){.runs = 2}), 0);
}

/* A C++ exception and pthread_exit leave the same way. */
static void a_callback_that_never_returns_harms_no_later_phase(void)
{
    {
        LAPWING_SCOPE("try");
        if (!setjmp(escape))
            lapwing_phase_run("load", jump_out, NULL, NULL, NULL);
    }
    execute_over_a_soiled_stack();
    capture();
    assert_tree("try:1 try/load:0+1 execute:2 execute/step:2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(every_figure_is_exact_and_recorded),
        FAKE_CLOCK_TEST(it_measures_while_recording_is_off),
        FAKE_CLOCK_TEST(the_after_callback_and_the_delay_are_untimed),
        REAL_CLOCK_TEST(the_delay_resumes_after_a_signal),
        FAKE_CLOCK_TEST(a_failing_run_stops_the_phase_and_is_left_out),
        FAKE_CLOCK_TEST(a_failing_after_callback_keeps_its_run),
        FAKE_CLOCK_TEST(zero_runs_give_an_empty_result),
        FAKE_CLOCK_TEST(a_failing_first_run_gives_an_empty_result),
        FAKE_CLOCK_TEST(bad_arguments_are_refused_before_any_run),
        FAKE_CLOCK_TEST(a_newer_callers_larger_struct_keeps_its_tail),
        FAKE_CLOCK_TEST(blocks_and_harnesses_of_one_name_are_one_phase),
        FAKE_CLOCK_TEST(phases_nest_and_are_listed_as_they_started),
        FAKE_CLOCK_TEST(every_run_time_is_kept_in_order),
        FAKE_CLOCK_TEST(runs_that_find_no_room_still_count),
        FAKE_CLOCK_TEST(a_callback_that_never_returns_harms_no_later_phase),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
