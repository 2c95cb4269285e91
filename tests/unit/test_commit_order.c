/* A process may die between any two stores. This runs a thread one instruction at a time, from
 * its first scope to the end of its fold or through a pruning, and reads every state that the file
 * passes through. */
#include "support/support.h"

#include "record/scope.h"
#include "record/tally.h"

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

static void check_rounds(void)
{
    assert_int_equal(profile()->scope_count, 3);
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

/* A copy has no writer, and so reads as a killed process's file does. */
static void load_copy(const char *bytes, size_t length)
{
    int copy = open("copy.lapwing", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(copy, bytes, length), length);
    close(copy);
    load("copy.lapwing");
}

/* One thread of the program asks to be traced. */
static void check_every_state(void (*traced_program)(void), void (*check)(void))
{
    static char states[2][MEBIBYTE];
    set_setting("LAPWING_OUTPUT", RECORDING);
    pid_t child = start_child(traced_program);
    pid_t thread = waitpid(-1, NULL, __WALL);
    assert_int_not_equal(thread, child);
    int file = open_recording();
    int seen = 0;
    while (step(thread)) {
        size_t length = (size_t)pread(file, states[seen % 2], sizeof *states, 0);
        assert_in_range(length, 1, sizeof *states - 1);
        if (memcmp(states[0], states[1], length) != 0) {
            load_copy(states[seen++ % 2], length);
            check();
        }
    }
    await_child(child);
    assert_true(seen > 100);
}

static void every_state_of_the_file_counts_each_call_once(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    finished_rounds =
        mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    check_every_state(program, check_rounds);
    assert_int_equal(*finished_rounds, 2 * ROUNDS);
}

/* Some widen the range, and some need a new page, which stops the fast path within a queue. */
static const uint64_t durations[] = {0,   3,    100319, 31, 4,  5,      6,   7,  8,  9,  49,
                                     10,  11,   12,     13, 14, 163,    15,  16, 17, 18, 19,
                                     355, 1,    2,      20, 21, 22,     751, 23, 24, 25, 26,
                                     27,  1535, 28,     29, 30, 200671, 3,   3,  7,  5};

static void add_durations_under_trace(void)
{
    LAPWING_SCOPE("varied");
    struct lw_node *node = lw_node_open_at(lw_cursor());
    lw_tally_close(&node->tally);
    assert_int_equal(ptrace(PTRACE_TRACEME, 0, NULL, NULL), 0);
    raise(SIGSTOP);
    for (size_t i = 0; i < LENGTH(durations); i++) {
        lw_scope_start_timed(node, 1);
        if (!lw_tally_try_end(node, durations[i]))
            lw_tally_add(lw_local.thread, node, durations[i]);
    }
}

static void durations_program(void)
{
    run_thread(add_durations_under_trace);
}

static void check_durations(void)
{
    const struct lw_summary *summary = &profile()->scopes[0].time;
    struct lw_distribution expected = {0};
    for (size_t i = 0; i < summary->count; i++) {
        double middle = lw_integer_bucket_middle(lw_integer_bucket(durations[i]));
        assert_true(lw_distribution_add(&expected, middle, 1));
    }
    assert_false(summary->histogram_lost);
    assert_int_equal(summary->distribution.length, expected.length);
    for (size_t i = 0; i < expected.length; i++) {
        assert_near(summary->distribution.bins[i].value, expected.bins[i].value, 0.02);
        assert_int_equal(summary->distribution.bins[i].count, expected.bins[i].count);
    }
    lw_distribution_free(&expected);
}

static void every_state_of_a_queue_has_each_duration_once(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    check_every_state(durations_program, check_durations);
    assert_int_equal(load(RECORDING)->scopes[0].time.count, LENGTH(durations));
    check_durations();
}

static void add_numbered(const char *set, int number)
{
    const char name[] = {(char)('0' + number), '\0'};
    for (int i = 0; i < 2; i++)
        lapwing_stat_add_duration(lapwing_stat_get(set, name), INNER_NS);
}

/* The nodes that stay lie among those that go. */
static void prune_under_trace(void)
{
    for (int number = 0; number < 70; number++) {
        add_numbered("removed", number);
        if (number % 7 == 0)
            add_numbered("kept", number);
    }
    assert_int_equal(ptrace(PTRACE_TRACEME, 0, NULL, NULL), 0);
    raise(SIGSTOP);
    lapwing_stat_remove("removed", NULL);
    add_numbered("later", 1);
}

static void pruning_program(void)
{
    run_thread(prune_under_trace);
}

static void check_kept_stats(void)
{
    assert_warnings("");
    uint64_t kept = 0;
    for (size_t i = 0; i < profile()->stat_count; i++) {
        const struct lw_stat *stat = &profile()->stats[i];
        assert_near(stat->summary.total, INNER_NS * stat->summary.count, 0);
        assert_false(stat->summary.histogram_lost);
        kept += strcmp(stat->set, "kept") == 0 ? stat->summary.count : 0;
    }
    assert_int_equal(kept, 20);
}

static void every_state_of_a_pruning_has_what_stays(void)
{
    check_every_state(pruning_program, check_kept_stats);
    assert_int_equal(load(RECORDING)->stat_count, 11);
    struct lw_header header;
    assert_int_equal(read(open_recording(), &header, sizeof header), sizeof header);
    assert_true(header.required_features & LW_FEATURE_PRUNED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(every_state_of_the_file_counts_each_call_once),
        FAKE_CLOCK_TEST(every_state_of_a_queue_has_each_duration_once),
        REAL_CLOCK_TEST(every_state_of_a_pruning_has_what_stays)};
    /* A sanitizer would multiply the instructions, and has nothing to add here. */
    return SANITIZED || EMULATED ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
