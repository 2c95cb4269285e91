/* The stopwatch, scopes with options, the log of slow calls, and spans. */
#include "support/stats.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static struct {
    int count;
    lapwing_slow_call call;
    char text[512];
} logged;

static void keep_call(void *context, const lapwing_slow_call *call)
{
    assert_ptr_equal(context, &logged);
    logged.count++;
    logged.call = *call;
    snprintf(logged.text, sizeof logged.text, "%s|%s|%s", call->set, call->name, call->info);
    errno = EIO;
}

static void pause_for(int64_t ns)
{
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ns / SECOND, (long)(ns % SECOND)}, NULL);
}

static void a_stopwatch_accumulates(void)
{
    lapwing_stopwatch watch = LAPWING_STOPWATCH_INIT;
    assert_int_equal(lapwing_stopwatch_stop(&watch), 0);
    for (int i = 1; i <= 2; i++) {
        lapwing_stopwatch_start(&watch);
        spend(3);
        lapwing_stopwatch_start(&watch);
        spend(4);
        assert_int_equal(lapwing_stopwatch_elapsed_ns(&watch), 7 * i);
        assert_int_equal(lapwing_stopwatch_stop(&watch), 7 * i);
        spend(100);
        assert_int_equal(lapwing_stopwatch_stop(&watch), 7 * i);
    }
    lapwing_stopwatch_start(&watch);
    lapwing_stopwatch_reset(&watch);
    spend(100);
    assert_int_equal(lapwing_stopwatch_elapsed_ns(&watch), 0);
}

enum {
    IN_SET = 1,
    SINCE = 2,
    THRESHOLD = 4
};

static void call_with(int options, const char *given_name)
{
    char set[] = "set";
    char info[] = "info";
    char name[16];
    snprintf(name, sizeof name, "%s", given_name);
    int64_t arrived = lapwing_now_ns();
    pause_for(2 * MILLISECOND);
    LAPWING_SCOPE_WITH(name, LAPWING_THRESHOLD(options & THRESHOLD ? MICROSECOND : 0, info),
                       LAPWING_IN_SET(options & IN_SET ? set : NULL),
                       LAPWING_SINCE(options & SINCE ? arrived : 0));
    set[0] = info[0] = name[0] = '!';
    LAPWING_SCOPE("inside");
    pause_for(MILLISECOND);
}

static void check_options(int options)
{
    const char *set = options & IN_SET ? "set" : "";
    logged.count = 0;
    int64_t began = lapwing_now_ns();
    call_with(options, "call");
    call_with(options, "call");
    int64_t lasted = lapwing_now_ns() - began;

    assert_false(stat_is_known(options & IN_SET ? "" : "set", "call"));
    lapwing_stat_figures call = read_stat(set, "call");
    assert_tree("call:2 call/inside:2");
    assert_int_equal(call.count, 2);
    double before_block = call.total - (double)scope("call").total_ns;
    assert_true(call.total < 1.01 * (double)lasted);
    if (options & SINCE)
        assert_true(before_block > 3.5 * MILLISECOND);
    else
        assert_near(call.total, scope("call").total_ns, 0.01);
    if (clock_is_fake())
        assert_near(call.total, (options & SINCE ? 6 : 2) * MILLISECOND, 0);
    assert_int_equal(call.slow, options & THRESHOLD ? 2 : 0);
    assert_int_equal(logged.count, call.slow);
    if (options & THRESHOLD) {
        assert_string_equal(logged.text, options & IN_SET ? "set|call|info" : "|call|info");
        assert_true((double)logged.call.duration_ns > 0.99 * call.min);
        assert_int_equal(logged.call.threshold_ns, MICROSECOND);
    }
}

static void options_combine_freely(void)
{
    lapwing_slow_log_set(keep_call, &logged, 1000);
    for (int options = 0; options <= (IN_SET | SINCE | THRESHOLD); options++) {
        check_options(options);
        lapwing_reset();
        lapwing_stat_remove("set", NULL);
        lapwing_stat_remove(NULL, NULL);
    }
}

static void one_site_serves_many_names_and_sets(void)
{
    for (int i = 0; i < 12; i++) {
        LAPWING_SCOPE_WITH(i % 2 ? "odd" : "even", LAPWING_IN_SET(i % 3 ? "most" : "third"));
        spend(i);
    }
    assert_stat("third", "even", 2, 0 + 6);
    assert_stat("third", "odd", 2, 3 + 9);
    assert_stat("most", "odd", 4, 1 + 5 + 7 + 11);
    assert_tree("even:6 odd:6");
}

static void a_stamp_in_the_future_counts_from_now_with_a_warning(void)
{
    {
        LAPWING_SCOPE_WITH("call", LAPWING_SINCE(INT64_MAX));
        spend(5);
    }
    assert_stat(NULL, "call", 1, 5);
    assert_warnings("bad_value");
    assert_contains(warning("bad_value"), "1 stamp for LAPWING_SINCE was in the future, and taken");
}

static void take(int64_t ns, const char *info)
{
    LAPWING_SCOPE_WITH("call", LAPWING_THRESHOLD(1000, info));
    spend(ns);
}

static void only_calls_over_the_threshold_are_slow(void)
{
    lapwing_slow_log_set(keep_call, &logged, 0);
    take(1000, NULL);
    assert_int_equal(logged.count, 0);
    errno = EDOM;
    take(1001, NULL);
    assert_int_equal(errno, EDOM);
    assert_string_equal(logged.text, "|call|");
    assert_int_equal(logged.call.duration_ns, 1001);
    assert_int_equal(read_stat(NULL, "call").slow, 1);
    lapwing_stat_reset(NULL, "call");
    assert_int_equal(read_stat(NULL, "call").slow, 0);
}

static void long_info_is_cut_between_characters(void)
{
    char info[401] = "";
    for (int i = 0; i < 400; i++)
        info[i] = "\xc3\xa9"[i % 2];
    lapwing_slow_log_set(keep_call, &logged, 0);
    take(2000, info);
    assert_int_equal(strlen(logged.text), strlen("|call|") + LAPWING_INFO_LIMIT - 1);
}

static void take_many(void)
{
    for (int i = 0; i < 100; i++)
        take(2000, "");
}

static void the_log_allows_a_burst_and_then_its_rate(void)
{
    lapwing_slow_log_set(keep_call, &logged, 4);
    take_many();
    assert_int_equal(logged.count, 4);
    spend(SECOND / 4);
    take_many();
    assert_int_equal(logged.count, 5);
    assert_int_equal(logged.call.suppressed, 96);
    spend(3600 * SECOND);
    run_thread(take_many);
    assert_int_equal(logged.count, 9);
    assert_int_equal(logged.call.suppressed, 0);
    assert_int_equal(read_stat(NULL, "call").slow, 300);
}

static void threads_share_one_allowance(void)
{
    lapwing_slow_log_set(keep_call, &logged, 1);
    pthread_t threads[] = {start_thread(take_many), start_thread(take_many)};
    join_thread(threads[0]);
    join_thread(threads[1]);
    assert_int_equal(logged.count, 1);
    assert_int_equal(read_stat(NULL, "call").slow, 200);
}

static void take_a_moment(const char *name, int64_t threshold_ns, char *info)
{
    LAPWING_SCOPE_WITH(name, LAPWING_THRESHOLD(threshold_ns, info));
    *info = '\0';
    pause_for(MICROSECOND);
}

/* The path is guessed from a plain scope at first, which has made no stat. */
static void a_guessed_path_logs_its_own_name_and_info(void)
{
    lapwing_slow_log_set(keep_call, &logged, UINT32_MAX);
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("call");
    }
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    for (int length = 0; length <= 26; length++) {
        const char *name = length % 9 == 8 ? "calls" : "call";
        char info[sizeof letters], expected[sizeof logged.text];
        snprintf(info, sizeof info, "%.*s", length, letters);
        snprintf(expected, sizeof expected, "|%s|%s", name, info);
        take_a_moment(name, MICROSECOND / 2, info);
        take_a_moment(name, 3600 * SECOND, info);
        assert_int_equal(logged.count, length + 1);
        assert_string_equal(logged.text, expected);
    }
    assert_int_equal(read_stat(NULL, "call").slow, 24);
    capture();
    assert_tree("call:51 calls:6");
}

static void use_the_library(void *context, const lapwing_slow_call *call)
{
    keep_call(context, call);
    assert_int_equal(read_stat(NULL, "call").slow, 1);
    take(2000, "from the callback");
    lapwing_slow_log_set(NULL, NULL, 0);
}

static void a_callback_may_use_the_library_and_is_not_reentered(void)
{
    lapwing_slow_log_set(use_the_library, &logged, 0);
    take(2000, "");
    assert_int_equal(logged.count, 1);
    assert_int_equal(read_stat(NULL, "call").slow, 2);
}

static void log_to_standard_error(void)
{
    assert_non_null(freopen("log", "w", stderr));
    for (int i = 0; i < 13; i++) {
        LAPWING_SCOPE_WITH("a\x1b[2Jb", LAPWING_IN_SET("s\r"), LAPWING_THRESHOLD(1000, "%s\n\x9b"));
        spend(2000);
    }
    spend(SECOND);
    take(5 * MILLISECOND, "batch 7");
}

static void the_default_log_is_one_safe_line_a_call(void)
{
    await_child(start_child(log_to_standard_error));
    FILE *log = fopen("log", "r");
    char line[256];
    int lines = 0;
    for (; fgets(line, sizeof line, log); lines++) {
        assert_null(strpbrk(line, "\x1b\r\x9b"));
        assert_contains(line, lines < 10 ? "%s" : "lapwing: call took 5.00 ms, over its 1.00 ");
    }
    fclose(log);
    assert_int_equal(lines, 11);
    assert_contains(line, "threshold: batch 7 (and 3 more slow calls)\n");
}

static void log_a_secret(void)
{
    assert_non_null(freopen("log", "w", stderr));
    LAPWING_SCOPE_WITH("db://me:MADEUP@db.invalid",
                       LAPWING_THRESHOLD(1000, "GET /a?token=MADEUP&page=2"));
    spend(2000);
}

static void the_default_log_hides_secrets(void)
{
    await_child(start_child(log_a_secret));
    FILE *log = fopen("log", "r");
    char line[256];
    assert_non_null(fgets(line, sizeof line, log));
    fclose(log);
    assert_contains(line, "lapwing: db://me:***@db.invalid took ");
    assert_contains(line, "threshold: GET /a?token=***&page=2\n");
}

static void timers_that_are_off_evaluate_and_log_nothing(void)
{
    set_setting("LAPWING_ENABLE", "0");
    lapwing_slow_log_set(keep_call, &logged, 0);
    take(2000, "");
    int evaluated = 0;
    {
        LAPWING_SCOPE_WITH("call", LAPWING_SINCE(++evaluated));
    }
    assert_int_equal(evaluated + logged.count, 0);
}

static void time_in_handler(int number)
{
    LAPWING_SCOPE_WITH("handler", LAPWING_IN_SET("set"));
    spend(number == SIGUSR1 ? 5 : 0);
}

static void a_timer_in_a_signal_handler_nests(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = time_in_handler}, NULL);
    {
        LAPWING_SCOPE_WITH("call", LAPWING_IN_SET("set"));
        spend(100);
        raise(SIGUSR1);
    }
    assert_stat("set", "call", 1, 105);
    assert_stat("set", "handler", 1, 5);
    assert_tree("call:1 call/handler:1");
}

static void a_timer_from_before_a_fork_is_the_parents(void)
{
    pid_t child;
    {
        LAPWING_SCOPE_WITH("call", LAPWING_IN_SET("set"));
        child = fork();
    }
    assert_int_equal(stat_is_known("set", "call"), child != 0);
    if (child)
        await_child(child);
}

static void intervals_and_spans_may_overlap(void)
{
    lapwing_stat *stat = lapwing_stat_get("net", "request");
    lapwing_span first = lapwing_span_begin(stat);
    spend(10);
    lapwing_span second = lapwing_span_begin(stat);
    spend(200);
    assert_int_equal(read_stat("net", "request").open, 2);
    lapwing_span_end(&first);
    spend(3000);
    lapwing_span_end(&first);
    lapwing_span_end(&second);
    lapwing_span_end(NULL);
    lapwing_stat_add_interval(stat, -20000, 20000);
    assert_stat("net", "request", 3, 210 + 3200 + 40000);
    assert_int_equal(read_stat("net", "request").open, 0);
    assert_tree("");
}

static lapwing_span passed;

static void begin_passed(void)
{
    passed = lapwing_span_begin(lapwing_stat_get("net", "request"));
}

static void end_passed(void)
{
    lapwing_span_end(&passed);
}

static void a_span_outlives_its_thread_and_a_reset(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    for (int i = 0; i < 3; i++) {
        run_thread(begin_passed);
        spend(50);
        lapwing_reset();
        assert_int_equal(read_stat("net", "request").open, 1);
        run_thread(end_passed);
        assert_stat("net", "request", 1, 50);
        assert_int_equal(read_stat("net", "request").open, 0);
    }
}

static void removal_leaves_no_span_open(void)
{
    begin_passed();
    run_thread(end_passed);
    lapwing_stat_remove("net", NULL);
    assert_false(stat_is_known("net", "request"));
    begin_passed();
    assert_int_equal(read_stat("net", "request").open, 1);
    lapwing_stat_remove("net", NULL);
    run_thread(end_passed);
    lapwing_stat_figures request = read_stat("net", "request");
    assert_true(request.count == 1 && request.open == 0);
}

static void end_passed_and_begin_again(void)
{
    spend(50);
    end_passed();
    begin_passed();
    lapwing_stat_figures request = read_stat("net", "request");
    assert_true(request.count == 1 && request.open == 1);
}

static void a_child_may_end_its_parents_span(void)
{
    begin_passed();
    await_child(start_child(end_passed_and_begin_again));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(a_stopwatch_accumulates),
        BOTH_CLOCKS_TEST(options_combine_freely),
        FAKE_CLOCK_TEST(one_site_serves_many_names_and_sets),
        FAKE_CLOCK_TEST(a_stamp_in_the_future_counts_from_now_with_a_warning),
        FAKE_CLOCK_TEST(only_calls_over_the_threshold_are_slow),
        REAL_CLOCK_TEST(a_guessed_path_logs_its_own_name_and_info),
        FAKE_CLOCK_TEST(long_info_is_cut_between_characters),
        FAKE_CLOCK_TEST(the_log_allows_a_burst_and_then_its_rate),
        FAKE_CLOCK_TEST(threads_share_one_allowance),
        FAKE_CLOCK_TEST(a_callback_may_use_the_library_and_is_not_reentered),
        FAKE_CLOCK_TEST(the_default_log_is_one_safe_line_a_call),
        FAKE_CLOCK_TEST(the_default_log_hides_secrets),
        FAKE_CLOCK_TEST(timers_that_are_off_evaluate_and_log_nothing),
        FAKE_CLOCK_TEST(a_timer_in_a_signal_handler_nests),
        BOTH_CLOCKS_TEST(a_timer_from_before_a_fork_is_the_parents),
        FAKE_CLOCK_TEST(intervals_and_spans_may_overlap),
        FAKE_CLOCK_TEST(a_span_outlives_its_thread_and_a_reset),
        REAL_CLOCK_TEST(removal_leaves_no_span_open),
        BOTH_CLOCKS_TEST(a_child_may_end_its_parents_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
