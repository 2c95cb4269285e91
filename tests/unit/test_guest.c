/* The library as a guest: settings, errno, signals, forks, and what it leaves alone. */
#include "support/support.h"

#include "os/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static int do_nothing(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    return 0;
}

/* With enough names to make the recording grow. */
static void use_everything(void)
{
    for (int i = 0; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "op%d", i);
        LAPWING_SCOPE_DYNAMIC(name);
    }
    LAPWING_END();
    LAPWING_PHASE("load");
    LAPWING_SCOPE_SAMPLED("lookup", 2);
    LAPWING_BEGIN("first");
    LAPWING_NEXT("second");
    LAPWING_END();
    LAPWING_COUNTER("depth", 1);
    lapwing_phase_run("execute", do_nothing, NULL, NULL, NULL);
}

static void by_default_it_records_in_memory(void)
{
    use_everything();
    capture();
    assert_int_equal(scope("load/lookup/execute").count, 1);
    assert_int_equal(count_files("*"), 0);
}

static void switched_off_it_records_nothing(void)
{
    set_setting("LAPWING_ENABLE", "0");
    set_setting("LAPWING_OUTPUT", RECORDING);
    use_everything();
    int evaluated = 0;
    LAPWING_COUNTER("depth", ++evaluated);
    assert_int_equal(evaluated, 0);
    capture();
    assert_tree("");
    assert_int_equal(profile()->counter_count + profile()->phase_count, 0);
    assert_warnings("recording_off");
    assert_int_equal(count_files("*"), 0);
}

static void a_bad_setting_is_named_and_ignored(void)
{
    set_setting("LAPWING_ENABLE", "maybe");
    set_setting("LAPWING_MEMORY_LIMIT", "1K");
    set_setting("LAPWING_MAX_DEPTH", "-1");
    set_setting("LAPWING_KEEP_THREADS", "99999999999999999999G");
    set_setting("LAPWING_RESET_PEAK", "");
    use_everything();
    capture();
    assert_true(has_scope("load/lookup/first"));
    assert_warnings("bad_setting bad_setting bad_setting bad_setting stray_end");
    assert_contains(warning("bad_setting"), "LAPWING_ENABLE=maybe was ignored. Set it to 0 or 1.");
}

static void sizes_are_accepted_as_people_write_them(void)
{
    static const char *const spellings[] = {"2097152", "2048K", "2m", "2MB", "2MiB", "1g"};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        set_setting("LAPWING_MEMORY_LIMIT", spellings[i]);
        record_program(use_everything);
        assert_warnings("stray_end");
    }
}

static void the_cycle_counter_can_be_refused(void)
{
    set_setting("LAPWING_CYCLE_COUNTER", "0");
    assert_string_equal(capture()->processes[0].clock, "monotonic");
}

static void the_cycle_counter_is_used_where_the_kernel_uses_it(void)
{
    char source[32] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY);
    bool trusted = file >= 0 && read(file, source, sizeof source - 1) > 0 &&
                   (strcmp(source, "tsc\n") == 0 || strcmp(source, "arch_sys_counter\n") == 0);
    bool is_hypervisors = strstr(source, "kvm") || strstr(source, "xen") || strstr(source, "_page");
    if (!is_hypervisors) /* test_counter_trust.c has those. */
        assert_int_equal(strcmp(capture()->processes[0].clock, "monotonic") != 0, trusted);
}

static void a_rank_comes_from_the_innermost_launcher(void)
{
    set_setting("OMPI_COMM_WORLD_RANK", "1");
    set_setting("RANK", "3");
    set_setting("LOCAL_RANK", "1");
    set_setting("WORLD_SIZE", "4");
    assert_int_equal(capture()->processes[0].rank, 3);
}

static void it_follows_its_folder_after_a_chdir(void)
{
    set_setting("LAPWING_OUTPUT", "new/nested/folder");
    LAPWING_COUNTER("started", 1);
    assert_int_equal(chdir("new"), 0);
    use_everything();
    await_child(start_child(use_everything));
    assert_int_equal(load("nested/folder")->process_count, 2);
    assert_int_equal(scope("op999").count, 2);
    assert_warnings("stray_end");
}

static void check_errno(void)
{
    errno = EDOM;
    use_everything();
    lapwing_profile *snapshot = NULL;
    assert_int_equal(lapwing_profile_capture(&snapshot), 0);
    lapwing_profile_free(snapshot);
    assert_int_equal(lapwing_profile_open("missing", &snapshot), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(errno, EDOM);
}

static void errno_is_kept_even_when_system_calls_fail(void)
{
    set_setting("LAPWING_OUTPUT", "made/on/demand");
    await_child(start_child(check_errno));
    set_setting("LAPWING_OUTPUT", "/dev/null/impossible");
    check_errno();
}

static uint64_t signals_with_handlers(void)
{
    uint64_t handled = 0;
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        handled = handled * 31 + (uintptr_t)action.sa_handler;
    }
    return handled;
}

static void check_footprint(void)
{
    int output = open("output", O_WRONLY | O_CREAT, 0600);
    assert_true(dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0);
    uint64_t handlers = signals_with_handlers();
    size_t threads = count_files("/proc/self/task/*");
    size_t descriptors = count_files("/proc/self/fd/*");
    use_everything();
    assert_int_equal(signals_with_handlers(), handlers);
    assert_int_equal(count_files("/proc/self/task/*"), threads);
    size_t file_and_drop_folder = lw_os_may_lose_paths() ? 2 : 0;
    assert_int_equal(count_files("/proc/self/fd/*"), descriptors + file_and_drop_folder);
}

static void it_leaves_no_handler_thread_descriptor_or_output(void)
{
    set_setting("LAPWING_MAX_DEPTH", "bad");
    record_program(check_footprint);
    struct stat output;
    assert_int_equal(stat("output", &output), 0);
    assert_int_equal(output.st_size, 0);
}

static void *use_everything_on_thread(void *unused)
{
    use_everything();
    return unused;
}

static void it_starts_on_a_small_stack(void)
{
    set_setting("LAPWING_OUTPUT", "new/folder");
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SANITIZED ? MEBIBYTE : 32 * 1024);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, use_everything_on_thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    join_thread(thread);
    load("new/folder");
    assert_int_equal(scope("load").count, 1);
}

static void *record_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    use_everything();
    return unused;
}

static void recording_is_no_cancellation_point(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, NULL, record_while_cancelled, NULL), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_null(result);
    capture();
    assert_int_equal(scope("load").count, 1);
}

static atomic_int interruptions;

static void record_in_handler(int number)
{
    (void)number;
    /* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c) */
    LAPWING_SCOPE("handler");
    LAPWING_BEGIN("pair");
    LAPWING_END();
    /* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */
    interruptions++;
}

static uint64_t count_of(const char *name)
{
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    return lapwing_profile_flat(profile(), name, &figures) == 0 ? figures.count : 0;
}

static void a_signal_handler_nests_in_the_scope_it_interrupts(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = record_in_handler}, NULL);
    {
        LAPWING_SCOPE("work");
        raise(SIGUSR1);
    }
    capture();
    assert_tree("work:1 work/handler:1 work/handler/pair:1");
}

static void each_scope_of_a_signal_storm_is_kept_or_counted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = record_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    uint64_t calls = 0;
    for (; interruptions < 300; calls++) {
        LAPWING_SCOPE("work");
        LAPWING_BEGIN("first");
        LAPWING_NEXT("second");
        LAPWING_END();
    }
    signal(SIGALRM, SIG_IGN);
    capture();
    assert_int_equal(scope("work/first").count, calls);
    assert_int_equal(scope("work/second").count, calls);
    assert_int_equal(profile()->open_stack_count, 0);
    uint64_t dropped = profile()->warning_count ? strtoull(warning("reentered"), NULL, 10) : 0;
    assert_warnings(dropped ? "reentered" : "");
    assert_int_equal(count_of("handler") + count_of("pair") + dropped, 2 * interruptions);
}

static pid_t fork_inside_scopes(void)
{
    LAPWING_PHASE("serve");
    LAPWING_BEGIN("accept");
    pid_t child = fork();
    LAPWING_END();
    return child;
}

static void fork_and_go_on(void)
{
    {
        LAPWING_SCOPE("before");
    }
    pid_t child = fork_inside_scopes();
    LAPWING_SCOPE("after");
    if (child)
        await_child(child);
}

static void a_forked_child_records_only_its_own_calls(void)
{
    record_program(fork_and_go_on);
    assert_tree("before:1 serve:1 serve/accept:1 after:2");
    assert_int_equal(profile()->process_count, 2);
    assert_int_equal(profile()->phases[0].runs, 1);
    assert_warnings("");
}

static void stay_idle(void)
{
}

static void a_child_that_records_nothing_leaves_no_file(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    LAPWING_SCOPE("parent");
    await_child(start_child(stay_idle));
    assert_int_equal(count_files(RECORDING "/*.lapwing"), 1);
    assert_int_equal(load(RECORDING)->processes[0].state, LW_PROCESS_RUNNING);
}

static atomic_bool stopping;

static void hold_locks_often(void)
{
    while (!stopping) {
        LAPWING_PHASE("busy");
    }
}

static void record_and_vanish(void)
{
    alarm(20); /* In place of a deadlock. */
    {
        LAPWING_SCOPE("child");
    }
    _exit(0);
}

static void a_fork_beside_busy_threads_does_not_deadlock(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    pthread_t thread = start_thread(hold_locks_often);
    for (int i = 0; i < 20; i++)
        await_child(start_child(record_and_vanish));
    stopping = true;
    join_thread(thread);
    load(RECORDING);
    assert_int_equal(scope("child").count, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(by_default_it_records_in_memory),
        REAL_CLOCK_TEST(switched_off_it_records_nothing),
        REAL_CLOCK_TEST(a_bad_setting_is_named_and_ignored),
        FAKE_CLOCK_TEST(sizes_are_accepted_as_people_write_them),
        REAL_CLOCK_TEST(the_cycle_counter_can_be_refused),
        REAL_CLOCK_TEST(the_cycle_counter_is_used_where_the_kernel_uses_it),
        REAL_CLOCK_TEST(a_rank_comes_from_the_innermost_launcher),
        REAL_CLOCK_TEST(it_follows_its_folder_after_a_chdir),
        REAL_CLOCK_TEST(errno_is_kept_even_when_system_calls_fail),
        REAL_CLOCK_TEST(it_leaves_no_handler_thread_descriptor_or_output),
        REAL_CLOCK_TEST(it_starts_on_a_small_stack),
        REAL_CLOCK_TEST(recording_is_no_cancellation_point),
        BOTH_CLOCKS_TEST(a_signal_handler_nests_in_the_scope_it_interrupts),
        BOTH_CLOCKS_TEST(each_scope_of_a_signal_storm_is_kept_or_counted),
        BOTH_CLOCKS_TEST(a_forked_child_records_only_its_own_calls),
        REAL_CLOCK_TEST(a_child_that_records_nothing_leaves_no_file),
        REAL_CLOCK_TEST(a_fork_beside_busy_threads_does_not_deadlock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
