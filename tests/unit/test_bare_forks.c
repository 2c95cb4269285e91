/* Children that no fork handler announces: those of `_Fork` or a bare `clone`. */
#include "support/support.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CALLS = 20000,
    NAMES = 50
};

static pid_t bare_fork(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    assert_true(child >= 0);
    return child;
}

static void use_every_fast_path(lapwing_stat *stat)
{
    for (int i = 0; i < CALLS; i++) {
        LAPWING_SCOPE("block");
        LAPWING_BEGIN("first");
        LAPWING_NEXT("second");
        LAPWING_END();
        LAPWING_SCOPE_SAMPLED("sampled", 7);
        char name[] = {(char)('A' + i % NAMES), '\0'};
        LAPWING_SCOPE_DYNAMIC(name);
        lapwing_stat_add_duration(stat, i);
        LAPWING_COUNTER("counter", i);
    }
}

static void record_on_both_sides(void)
{
    lapwing_stat *stat = lapwing_stat_get("z", "wait");
    use_every_fast_path(stat);
    pid_t child = bare_fork();
    use_every_fast_path(stat);
    if (child == 0)
        _exit(0);
    await_child(child);
    capture();
    assert_int_equal(scope("block").count, 2 * CALLS);
}

static void each_side_keeps_its_own_calls(void)
{
    record_program(record_on_both_sides);
    assert_int_equal(profile()->process_count, 2);
    assert_int_equal(scope("block").count, 3 * CALLS);
    assert_int_equal(scope("block/second").count, 3 * CALLS);
    assert_int_equal(scope("block/sampled").count, 3 * CALLS);
    assert_int_equal(scope("block/sampled/A").count, 3 * CALLS / NAMES);
    assert_int_equal(counter("counter")->values.count, 3 * CALLS);
    const struct lw_stat *last = &profile()->stats[profile()->stat_count - 1];
    assert_string_equal(last->name, "wait");
    assert_int_equal(last->summary.count, 3 * CALLS);
    assert_warnings("");
}

static void end_inherited_scopes(void)
{
    pid_t child = 1;
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("outer");
        LAPWING_BEGIN("pair");
        if (i == 2 && (child = bare_fork()) != 0)
            await_child(child);
        LAPWING_END();
    }
    if (child == 0)
        exit(0);
}

static void a_child_ends_none_of_its_parents_scopes(void)
{
    record_program(end_inherited_scopes);
    assert_tree("outer:3 outer/pair:3");
    assert_warnings("");
}

static void one_scope(void)
{
    LAPWING_SCOPE("work");
}

static void let_a_new_thread_go_first(void)
{
    one_scope();
    one_scope();
    pid_t child = bare_fork();
    if (child == 0) {
        run_thread(one_scope);
        one_scope();
        _exit(0);
    }
    await_child(child);
}

static void a_new_thread_may_record_before_the_one_that_forked(void)
{
    record_program(let_a_new_thread_go_first);
    assert_tree("work:4");
    assert_int_equal(profile()->process_count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(each_side_keeps_its_own_calls),
        BOTH_CLOCKS_TEST(a_child_ends_none_of_its_parents_scopes),
        BOTH_CLOCKS_TEST(a_new_thread_may_record_before_the_one_that_forked),
    };
    if (EMULATED || SANITIZED) /* qemu wipes no page, and a sanitizer must be told of a fork. */
        return 0;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
