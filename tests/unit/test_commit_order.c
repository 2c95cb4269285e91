/* A process may die between any two stores. This runs a thread one instruction at a time, from
 * its first scope to the end of its fold, and reads every state that the file passes through. */
#include "support/support.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUNDS = 6,
    INNER_NS = 1000
};

static volatile uint64_t *finished_rounds;

/* Later rounds repeat the first one's values, and so take the fast paths. */
static void work(void)
{
    for (int round = 0; round < ROUNDS; round++, ++*finished_rounds) {
        LAPWING_SCOPE_SAMPLED("outer", 2);
        LAPWING_BEGIN("first");
        spend(INNER_NS);
        LAPWING_NEXT("second");
        spend(INNER_NS);
        LAPWING_END();
        LAPWING_COUNTER("three", 3);
    }
}

static void work_under_trace(void)
{
    assert_int_equal(ptrace(PTRACE_TRACEME, 0, NULL, NULL), 0);
    raise(SIGSTOP);
    work();
}

static void program(void)
{
    run_thread(work);
    run_thread(work_under_trace);
}

static void check_summary(const struct lw_summary *summary, double each)
{
    assert_in_range(summary->count, *finished_rounds, *finished_rounds + 1);
    assert_true(lw_summary_quantile(summary, 0.5) >= summary->min);
    assert_true(summary->min <= summary->max);
    if (isnan(each))
        return;
    assert_near(summary->total, each * (double)summary->count, 0);
    assert_near(summary->min, each, 0);
    assert_near(summary->max, each, 0);
}

/* A copy has no writer, and so reads as a killed process's file does. */
static void check_state(const char *bytes, size_t length)
{
    int copy = open("copy.lapwing", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(copy, bytes, length), length);
    close(copy);
    assert_int_equal(load("copy.lapwing")->scope_count, 3);
    assert_warnings("");
    assert_in_range(profile()->open_stack_count, 0, 1);
    for (size_t i = 0; i < profile()->scope_count; i++) {
        const struct lw_scope *found = &profile()->scopes[i];
        double each_ns = found->depth ? INNER_NS : 2 * INNER_NS;
        check_summary(&found->time, clock_is_fake() ? each_ns : NAN);
        assert_true(found->time.count + found->open <= *finished_rounds + 1);
        assert_true(found->time.estimated || found->time.total <= found->time.max * 2 * ROUNDS);
    }
    check_summary(&counter("three")->values, 3);
    assert_near(counter("three")->last, 3, 0);
}

/* Returns false once the thread has ended. */
static bool step(pid_t thread)
{
    int status = 0;
    assert_int_equal(ptrace(PTRACE_SINGLESTEP, thread, NULL, NULL), 0);
    assert_int_equal(waitpid(thread, &status, __WALL), thread);
    return WIFSTOPPED(status);
}

static int open_recording(void)
{
    glob_t found;
    assert_int_equal(glob(RECORDING "/*", 0, NULL, &found), 0);
    int file = open(found.gl_pathv[0], O_RDONLY);
    globfree(&found);
    return file;
}

static void every_state_of_the_file_counts_each_call_once(void)
{
    static char states[2][MEBIBYTE];
    set_setting("LAPWING_OUTPUT", RECORDING);
    set_setting("LAPWING_KEEP_THREADS", "0");
    finished_rounds =
        mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = start_child(program);
    pid_t thread = waitpid(-1, NULL, __WALL);
    assert_int_not_equal(thread, child);
    int file = open_recording();
    int seen = 0;
    while (step(thread)) {
        size_t length = (size_t)pread(file, states[seen % 2], sizeof *states, 0);
        assert_in_range(length, 1, sizeof *states - 1);
        if (memcmp(states[0], states[1], length) != 0)
            check_state(states[seen++ % 2], length);
    }
    await_child(child);
    assert_int_equal(*finished_rounds, 2 * ROUNDS);
    assert_true(seen > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(every_state_of_the_file_counts_each_call_once)};
    /* A sanitizer would multiply the instructions, and has nothing to add here. */
    return SANITIZED || EMULATED ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
