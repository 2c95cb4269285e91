/* A phase's memory and CPU, from the real kernel. */
#include "support/loads.h"

#include "os/linux/procfs.h"

#include <glob.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define SLACK (3 * MEBIBYTE)

struct spike {
    int64_t bytes, held_ns;
    size_t threads_seen;
};

static size_t count_threads(void)
{
    glob_t found = {0};
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static int spike(void *context, uint64_t iteration)
{
    (void)iteration;
    struct spike *wanted = context;
    void *pages = hold(wanted->bytes, MAP_PRIVATE);
    nanosleep(&(struct timespec){0, wanted->held_ns}, NULL);
    wanted->threads_seen = count_threads();
    return munmap(pages, (size_t)wanted->bytes);
}

static lapwing_phase_result run_phase(const char *name, lapwing_run_callback callback,
                                      void *context, bool poll_memory)
{
    lapwing_phase_options options = {.size = sizeof options, .runs = 1, .poll_memory = poll_memory};
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_phase_run(name, callback, context, &options, &result), 0);
    lapwing_phase_result_free(&result);
    return result;
}

static lapwing_phase_result run_spike(const char *name, int64_t mebibytes)
{
    return run_phase(name, spike, &(struct spike){.bytes = mebibytes * MEBIBYTE}, false);
}

static lapwing_phase_result recorded(const char *name)
{
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_profile_phase(capture(), name, &result), 0);
    lapwing_phase_result_free(&result);
    return result;
}

static void assert_rise(lapwing_phase_result result, int64_t mebibytes, lapwing_peak_method method)
{
    assert_int_equal(result.peak_rss_method, method);
    assert_in_range(result.peak_rss_bytes - result.start_rss_bytes, mebibytes * MEBIBYTE - SLACK,
                    mebibytes * MEBIBYTE + SLACK);
    assert_true(result.end_rss_bytes < result.start_rss_bytes + SLACK);
}

static void a_phase_has_its_own_peak_after_a_higher_one(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    lapwing_phase_result load = run_spike("load", 40);
    assert_rise(load, 40, LAPWING_PEAK_EXACT);
    assert_rise(run_spike("execute", 12), 12, LAPWING_PEAK_EXACT);
    assert_rise(recorded("execute"), 12, LAPWING_PEAK_EXACT);
    assert_true(profile()->usage.peak_rss.value >= (double)load.peak_rss_bytes);
}

static void an_inner_phase_does_not_erase_the_outer_ones_peak(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    {
        LAPWING_PHASE("outer");
        spike(&(struct spike){.bytes = 30 * MEBIBYTE}, 0);
        run_spike("inner", 10);
    }
    assert_rise(recorded("outer"), 30, LAPWING_PEAK_EXACT);
    assert_rise(recorded("inner"), 10, LAPWING_PEAK_EXACT);
}

static void unasked_it_keeps_the_kernels_mark_and_admits_a_hidden_peak(void)
{
    lapwing_phase_result load = run_spike("load", 40);
    assert_rise(load, 40, LAPWING_PEAK_EXACT);
    assert_int_equal(run_spike("execute", 12).peak_rss_bytes, LAPWING_UNKNOWN);
    assert_int_equal(recorded("execute").peak_rss_bytes, LAPWING_UNKNOWN);
    assert_contains(profile()->phases[1].peak_rss.unknown, "LAPWING_RESET_PEAK");
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    assert_true(usage.ru_maxrss * 1024 > load.peak_rss_bytes - SLACK);
}

static void polling_finds_a_hidden_peak_on_a_thread_of_its_own(void)
{
    struct spike polled = {.bytes = 12 * MEBIBYTE, .held_ns = 200 * MILLISECOND};
    run_phase("warmup", spike, &(struct spike){.bytes = 40 * MEBIBYTE}, true);
    assert_rise(run_phase("execute", spike, &polled, true), 12, LAPWING_PEAK_SAMPLED);
    assert_rise(recorded("execute"), 12, LAPWING_PEAK_SAMPLED);
    /* The kernel may list a joined thread for a moment longer. */
    for (int wait = 0; wait < 5000 && count_threads() == polled.threads_seen; wait++)
        usleep(1000);
    assert_int_equal(count_threads(), polled.threads_seen - 1);
}

static int use_many_names(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    for (int i = 0; i < 20000; i++) {
        char name[600];
        snprintf(name, sizeof name, "%500d", i);
        LAPWING_SCOPE_DYNAMIC(name);
    }
    return 0;
}

static void check_own_pages(void)
{
    set_setting("LAPWING_MAX_NAMES", "20000");
    lapwing_phase_result result = run_phase("names", use_many_names, NULL, false);
    assert_true(capture()->processes[0].recording_bytes > 3 * SLACK);
    assert_true(SANITIZED || llabs(result.end_rss_bytes - result.start_rss_bytes) < SLACK);
    assert_true(SANITIZED || llabs(result.peak_rss_bytes - result.start_rss_bytes) < SLACK);
}

static void the_recordings_own_pages_are_left_out(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    await_child(start_child(check_own_pages));
    record_program(check_own_pages);
}

static void measure_and_exit(void)
{
    while (access("/proc/self/exe", F_OK) == 0) /* Until the kernel has done with the first. */
        usleep(1000);
    run_spike("load", 40);
    assert_rise(run_spike("execute", 12), 12, LAPWING_PEAK_EXACT);
    _exit(0);
}

static void memory_is_known_after_the_first_thread_has_exited(void)
{
    if (SANITIZED || EMULATED) /* qemu never lets go of /proc/self/exe. */
        return;
    set_setting("LAPWING_RESET_PEAK", "1");
    start_thread(measure_and_exit);
    pthread_exit(NULL);
}

static void memory_is_found_after_a_group_list_of_any_length(void)
{
    char text[64];
    for (int length = 0; length < 200; length++) {
        unlink("status");
        FILE *file = fopen("status", "w");
        assert_non_null(file);
        fprintf(file, "Groups:%*d\nVmHWM: 9 kB\nVmRSS: 7 kB\n%200s", length, 1, "Threads:");
        fclose(file);
        lw_procfs_read_from("status", "\nVm", text, sizeof text);
        assert_int_equal(lw_procfs_value(text, "VmHWM:"), 9);
        assert_int_equal(lw_procfs_value(text, "VmRSS:"), 7);
    }
    assert_int_equal(lw_procfs_read_from("status", "\nPss", text, sizeof text), 0);
}

static void burn(void)
{
    while (thread_cpu_ns() < 40 * MILLISECOND) {
    }
}

static int burn_on_two_threads(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    pthread_t other = start_thread(burn);
    run_thread(burn);
    join_thread(other);
    return 0;
}

static void cpu_covers_every_thread_and_not_sleep(void)
{
    lapwing_phase_result busy = run_phase("busy", burn_on_two_threads, NULL, false);
    assert_near(busy.cpu_cores * (double)busy.total_ns, 80 * MILLISECOND, 0.4);
    struct spike asleep = {.bytes = 1, .held_ns = 50 * MILLISECOND};
    assert_true(run_phase("idle", spike, &asleep, true).cpu_cores < 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(a_phase_has_its_own_peak_after_a_higher_one),
        REAL_CLOCK_TEST(an_inner_phase_does_not_erase_the_outer_ones_peak),
        REAL_CLOCK_TEST(unasked_it_keeps_the_kernels_mark_and_admits_a_hidden_peak),
        REAL_CLOCK_TEST(polling_finds_a_hidden_peak_on_a_thread_of_its_own),
        REAL_CLOCK_TEST(the_recordings_own_pages_are_left_out),
        REAL_CLOCK_TEST(memory_is_known_after_the_first_thread_has_exited),
        REAL_CLOCK_TEST(memory_is_found_after_a_group_list_of_any_length),
        REAL_CLOCK_TEST(cpu_covers_every_thread_and_not_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
