/* A server that forks for each request: its children take turns in a few files. */
#include "support/support.h"

#include "record/shared_file.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* As if that many children had come before. */
static void crowd_the_folder(void)
{
    assert_int_equal(mkdir(RECORDING, 0700), 0);
    for (int i = 0; i < LW_FILES_BEFORE_SHARING; i++) {
        char path[32];
        snprintf(path, sizeof path, RECORDING "/%d", i);
        close(open(path, O_CREAT | O_WRONLY, 0600));
    }
    set_setting("LAPWING_OUTPUT", RECORDING);
}

struct disk_use {
    size_t files, bytes;
};

static struct disk_use disk_use(void)
{
    glob_t found;
    assert_int_equal(glob(RECORDING "/*.lapwing", 0, NULL, &found), 0);
    struct disk_use use = {found.gl_pathc, 0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(found.gl_pathv[i], &status), 0);
        use.bytes += (size_t)status.st_size;
    }
    globfree(&found);
    return use;
}

static void serve(int requests, void (*request)(void))
{
    for (int i = 0; i < requests; i++) {
        await_child(start_child(request));
        spend(2 * SECOND); /* A child's time does not move its parent's fake clock. */
    }
}

static void request(void)
{
    LAPWING_SCOPE("request");
    spend(MILLISECOND);
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("query");
        spend((i + 1) * MILLISECOND);
    }
    lapwing_stat_add_value(lapwing_stat_get("db", "rows"), 2);
}

/* As most servers' children do. A sanitizer's handlers are slow, too. */
static void request_and_skip_exit_handlers(void)
{
    request();
    _exit(0);
}

static void the_first_children_keep_their_own_files(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    serve(LW_FILES_BEFORE_SHARING + 20, request_and_skip_exit_handlers);
    assert_in_range(disk_use().files, LW_FILES_BEFORE_SHARING, LW_FILES_BEFORE_SHARING + 1);
    load(RECORDING);
    assert_int_equal(scope("request").count, LW_FILES_BEFORE_SHARING + 20);
    assert_int_equal(profile()->repeats.count, 1);
    assert_int_equal(profile()->repeats.list[0].count, LW_FILES_BEFORE_SHARING + 20);
}

static void later_children_add_up_exactly_in_one_small_file(void)
{
    crowd_the_folder();
    serve(200, request_and_skip_exit_handlers);
    assert_int_equal(disk_use().files, 1);
    assert_int_equal(disk_use().bytes, 64 << 10);
    assert_int_equal(load(RECORDING)->processes[0].members, 200);
    assert_tree("request:200 request/query:600");
    assert_int_equal(scope("request").total_ns, 200 * 7 * MILLISECOND);
    assert_int_equal(scope("request").self_ns, 200 * MILLISECOND);
    assert_near(scope("request/query").p50_ns, 2 * MILLISECOND, 1.0 / 64);
    assert_int_equal(scope("request/query").max_ns, 3 * MILLISECOND);
    assert_true(profile()->stats[profile()->stat_count - 1].summary.total == 400);
    assert_warnings("");
}

static void exit_inside_a_pair(void)
{
    LAPWING_BEGIN("request");
    spend(MILLISECOND);
    {
        LAPWING_SCOPE("query");
        spend(MILLISECOND);
    }
    _exit(0);
}

static void a_call_that_an_exit_cut_short_stays_open(void)
{
    crowd_the_folder();
    serve(10, exit_inside_a_pair);
    load(RECORDING);
    assert_tree("request:0+10 request/query:10");
    assert_int_equal(profile()->scopes[0].open_ns, 20 * MILLISECOND);
    assert_warnings("");
}

static void look_at_own_figures(void)
{
    spend(SECOND);
    {
        LAPWING_SCOPE("forgotten");
    }
    lapwing_reset();
    {
        LAPWING_PHASE("answer");
        request();
    }
    LAPWING_END();
    assert_int_equal(capture()->processes[0].members, 1);
    assert_int_equal(scope("answer/request").count, 1);
    assert_int_equal(profile()->phases[0].runs, 1);
    assert_near(profile()->usage.wall_ns.value, 7 * MILLISECOND, 1e-4);
    assert_contains(warning("stray_end"), "1 LAPWING_END");
}

static void a_child_sees_and_resets_only_its_own_calls(void)
{
    crowd_the_folder();
    serve(5, look_at_own_figures);
    load(RECORDING);
    assert_tree("answer:5 answer/request:5 answer/request/query:15");
    assert_int_equal(profile()->phases[0].runs, 5);
    assert_contains(warning("stray_end"), "5 LAPWING_ENDs");
}

static void request_on_threads(void)
{
    for (int i = 0; i < 4; i++)
        run_thread(request);
    request_and_skip_exit_handlers();
}

static void a_childs_folded_threads_are_folded_again(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    crowd_the_folder();
    serve(10, request_on_threads);
    size_t bytes = disk_use().bytes;
    serve(40, request_on_threads);
    assert_int_equal(disk_use().bytes, bytes);
    assert_int_equal(load(RECORDING)->processes[0].threads, 250);
    assert_tree("request:250 request/query:750");
    assert_near(scope("request/query").p50_ns, 2 * MILLISECOND, 1.0 / 64);
    assert_warnings("");
}

static int gate[2];
static _Atomic uint64_t *finished;

static void *share_counter(void)
{
    return mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void request_and_wait(void)
{
    char byte;
    request();
    ++*finished;
    close(gate[1]);
    assert_int_equal(read(gate[0], &byte, 1), 0);
    _exit(0);
}

static void children_that_overlap_never_share(void)
{
    enum {
        AT_ONCE = 8,
        WAVES = 20
    };
    crowd_the_folder();
    finished = share_counter();
    for (uint64_t wave = 1; wave <= WAVES; wave++) {
        pid_t children[AT_ONCE];
        assert_int_equal(pipe(gate), 0);
        for (int i = 0; i < AT_ONCE; i++)
            children[i] = start_child(request_and_wait);
        while (*finished < wave * AT_ONCE)
            usleep(100);
        load(RECORDING);
        assert_int_equal(scope("request").count, wave * AT_ONCE);
        close(gate[0]);
        close(gate[1]);
        for (int i = 0; i < AT_ONCE; i++)
            await_child(children[i]);
    }
    assert_in_range(disk_use().files, AT_ONCE, 8 * AT_ONCE);
    assert_warnings("");
}

static void work_until_killed(void)
{
    for (uint64_t i = 0;; i++) {
        {
            char name[] = {(char)('a' + i % 20), '\0'};
            LAPWING_SCOPE("work");
            LAPWING_SCOPE_DYNAMIC(name);
        }
        ++*finished;
    }
}

/* The delays spread the kills over the takeover, the first calls and the steady ones. Some wait for
 * a first call, however slow the machine. */
static void a_kill_at_any_moment_loses_no_finished_call(void)
{
    enum {
        KILLS = 300
    };
    crowd_the_folder();
    finished = share_counter();
    uint64_t counted = 0;
    for (int i = 0; i < KILLS; i++) {
        serve(1, request_and_skip_exit_handlers);
        *finished = 0;
        pid_t child = start_child(work_until_killed);
        while (i % 10 == 0 && !*finished)
            sched_yield();
        usleep((useconds_t)random_below(600));
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        load(RECORDING);
        uint64_t before = counted;
        counted = has_scope("work") ? scope("work").count : 0;
        assert_in_range(counted - before, *finished, *finished + 1);
        assert_int_equal(scope("request").count, i + 1);
    }
    assert_true(counted > 0);
    assert_true(disk_use().files < KILLS / 2);
}

static void forks_of_a_parent_that_records_nothing_are_one_run(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    serve(1, request);
    spend(6 * SECOND);
    serve(1, request);
    assert_int_equal(load(RECORDING)->repeats.count, 1);
    assert_near(profile()->usage.wall_ns.value, 8007 * MILLISECOND, 1e-6);
    assert_near(profile()->repeats.list[0].time_ns, 8007 * MILLISECOND, 1e-6);
    assert_true(profile()->usage.wall_is_lower_bound);
}

static void the_first_fork_may_end_with_exit_like_the_rest(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    serve(2, request_and_skip_exit_handlers);
    assert_int_equal(load(RECORDING)->processes[0].state, LW_PROCESS_ENDED);
    assert_int_equal(profile()->processes[1].state, LW_PROCESS_ENDED);
}

static void a_child_with_a_timeline_keeps_its_own_file(void)
{
    crowd_the_folder();
    assert_int_equal(lapwing_timeline_start(0), 0);
    serve(3, request);
    assert_int_equal(load(RECORDING)->process_count, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(the_first_children_keep_their_own_files),
        FAKE_CLOCK_TEST(later_children_add_up_exactly_in_one_small_file),
        FAKE_CLOCK_TEST(a_call_that_an_exit_cut_short_stays_open),
        FAKE_CLOCK_TEST(a_child_sees_and_resets_only_its_own_calls),
        FAKE_CLOCK_TEST(a_childs_folded_threads_are_folded_again),
        REAL_CLOCK_TEST(children_that_overlap_never_share),
        REAL_CLOCK_TEST(a_kill_at_any_moment_loses_no_finished_call),
        FAKE_CLOCK_TEST(forks_of_a_parent_that_records_nothing_are_one_run),
        FAKE_CLOCK_TEST(the_first_fork_may_end_with_exit_like_the_rest),
        REAL_CLOCK_TEST(a_child_with_a_timeline_keeps_its_own_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
