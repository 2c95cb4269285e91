/* A phase's high-water mark, growth and PSS, from the real kernel. */
#include "support/loads.h"

#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel's counters lag by some pages for each CPU. */
#define SLACK (SANITIZED || EMULATED ? 4 * MEBIBYTE : MEBIBYTE)

static void assert_mebibytes(int64_t bytes, int64_t mebibytes)
{
    if (llabs(bytes - mebibytes * MEBIBYTE) > SLACK)
        fail_msg("%.2f MiB is not %d", (double)bytes / MEBIBYTE, (int)mebibytes);
}

static lapwing_phase_result recorded(const char *name)
{
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_profile_phase(capture(), name, &result), 0);
    lapwing_phase_result_free(&result);
    return result;
}

static int64_t rise(const char *name)
{
    lapwing_phase_result result = recorded(name);
    assert_int_equal(result.peak_rss_method, LAPWING_PEAK_EXACT);
    return result.peak_rss_bytes - result.start_rss_bytes;
}

static void a_brief_small_spike_shows_after_a_larger_peak(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    void *kept;
    {
        LAPWING_PHASE("load");
        kept = hold(8 * MEBIBYTE, MAP_PRIVATE);
        spike_for(56 * MEBIBYTE, 0);
    }
    {
        LAPWING_PHASE("execute");
        spike_for(4 * MEBIBYTE, 3 * MILLISECOND);
        munmap(kept, 8 * MEBIBYTE);
    }
    assert_mebibytes(rise("execute"), 4);
    lapwing_phase_result load = recorded("load"), execute = recorded("execute");
    assert_mebibytes(load.rss_growth_bytes, 8);
    assert_mebibytes(load.hwm_growth_bytes, 64);
    assert_mebibytes(execute.rss_growth_bytes, -8);
    assert_int_equal(execute.hwm_growth_bytes, 0);
    assert_int_equal(execute.end_hwm_bytes, load.peak_rss_bytes);
    assert_int_equal(lapwing_memory_hwm_bytes(), load.peak_rss_bytes);
    assert_int_equal(execute.pss_growth_bytes, LAPWING_UNKNOWN);
}

static void grow_high(void)
{
    hold(48 * MEBIBYTE, MAP_PRIVATE);
    LAPWING_PHASE("load");
    hold(16 * MEBIBYTE, MAP_PRIVATE);
}

static void grow_low(void)
{
    LAPWING_PHASE("load");
    hold(8 * MEBIBYTE, MAP_PRIVATE);
}

static void growth_over_several_processes_is_that_of_the_highest(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    await_child(start_child(grow_low));
    await_child(start_child(grow_high));
    await_child(start_child(grow_low));
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_profile_phase(load(RECORDING), "load", &result), 0);
    assert_mebibytes(result.rss_growth_bytes, 16);
    assert_mebibytes(result.hwm_growth_bytes, 16);
    assert_mebibytes(result.peak_rss_bytes - result.end_rss_bytes, 0);
    lapwing_phase_result_free(&result);
}

static sem_t began, may_end;

static void overlap(void)
{
    LAPWING_PHASE("second");
    spike_for(10 * MEBIBYTE, 0);
    sem_post(&began);
    sem_wait(&may_end);
}

static void overlapping_phases_keep_their_own_peaks(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    sem_init(&began, 0, 0);
    sem_init(&may_end, 0, 0);
    pthread_t other;
    {
        LAPWING_PHASE("first");
        spike_for(40 * MEBIBYTE, 0);
        other = start_thread(overlap);
        sem_wait(&began);
    }
    {
        LAPWING_PHASE("third");
        spike_for(20 * MEBIBYTE, 0);
    }
    {
        LAPWING_PHASE("fourth");
    }
    sem_post(&may_end);
    join_thread(other);
    assert_mebibytes(rise("first"), 40);
    assert_mebibytes(rise("second"), 20);
    assert_mebibytes(rise("third"), 20);
    assert_mebibytes(rise("fourth"), 0);
}

static lapwing_phase_result run(const char *name, lapwing_run_callback callback, uint64_t runs,
                                lapwing_reading_plan pss)
{
    lapwing_phase_options options = {.size = sizeof options, .runs = runs, .pss = pss};
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    assert_int_equal(lapwing_phase_run(name, callback, NULL, &options, &result), 0);
    lapwing_phase_result_free(&result);
    return result;
}

static int spike_among_scopes(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    spike_for(4 * MEBIBYTE, 0);
    for (int i = 0; i < 1000000; i++) {
        LAPWING_SCOPE("step");
    }
    return 0;
}

static void check_figures_with_timeline(void)
{
    lapwing_phase_result result = run("execute", spike_among_scopes, 1, LAPWING_READ_ENDS);
    assert_true(capture()->processes[0].recording_bytes > 12 * MEBIBYTE);
    if (SANITIZED)
        return;
    assert_mebibytes(rise("execute"), 4);
    assert_mebibytes(result.rss_growth_bytes, 0);
    assert_mebibytes(result.pss_growth_bytes, 0);
    assert_true(result.hwm_growth_bytes < 4 * MEBIBYTE + SLACK);
}

static void the_timeline_leaves_the_figures_as_they_were(void)
{
    set_setting("LAPWING_RESET_PEAK", "1");
    set_setting("LAPWING_TIMELINE", "64M");
    await_child(start_child(check_figures_with_timeline));
    record_program(check_figures_with_timeline);
}

static int gate[2];

/* Fork copies the page tables of private memory, so the worker shares it at once. */
static int fork_a_worker(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    pid_t worker = fork();
    if (worker == 0) {
        close(gate[1]);
        _exit((int)read(gate[0], &(char){0}, 1));
    }
    return worker < 0;
}

static void pss_divides_shared_pages_and_its_ends_give_no_peak(void)
{
    if (SANITIZED)
        return;
    assert_int_equal(pipe(gate), 0);
    hold(64 * MEBIBYTE, MAP_PRIVATE);
    lapwing_phase_result result = run("fork", fork_a_worker, 1, LAPWING_READ_ENDS);
    close(gate[1]);
    wait(NULL);
    assert_mebibytes(result.pss_growth_bytes, -32);
    assert_mebibytes(result.rss_growth_bytes, 0);
    assert_int_equal(result.peak_pss_bytes, LAPWING_UNKNOWN);
    assert_int_equal(recorded("fork").end_pss_bytes, result.end_pss_bytes);
    assert_contains(profile()->phases[0].pss.peak.unknown, "only at the phase's ends");
}

static int spike_in_run_two(void *context, uint64_t iteration)
{
    (void)context;
    LAPWING_SCOPE("inside");
    if (iteration == 2)
        spike_for(24 * MEBIBYTE, 400 * MILLISECOND);
    return 0;
}

static void an_extra_run_gives_the_pss_peak_and_nothing_else(void)
{
    lapwing_phase_result result = run("execute", spike_in_run_two, 2, LAPWING_READ_EXTRA_RUN);
    assert_int_equal(result.runs, 2);
    assert_mebibytes(result.peak_pss_bytes - result.start_pss_bytes, 24);
    assert_mebibytes(result.hwm_growth_bytes, 0);
    assert_int_equal(recorded("execute").peak_pss_bytes, result.peak_pss_bytes);
    assert_tree("execute:2 execute/inside:2 execute (untimed):1 execute (untimed)/inside:1");
}

static void polling_gives_the_pss_peak_of_the_timed_runs(void)
{
    lapwing_phase_result result = run("execute", spike_in_run_two, 3, LAPWING_READ_POLLED);
    assert_true(SANITIZED || result.peak_pss_bytes - result.start_pss_bytes > 20 * MEBIBYTE);
    capture();
    assert_tree("execute:3 execute/inside:3");
}

static void without_a_gpu_its_memory_says_why(void)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    lapwing_phase_options options = {
        .size = sizeof options, .runs = 1, .gpu_memory = LAPWING_READ_POLLED};
    assert_int_equal(lapwing_phase_run("load", spike_in_run_two, NULL, &options, NULL), 0);
    assert_int_equal(recorded("load").peak_gpu_bytes, LAPWING_UNKNOWN);
    const char *why;
    assert_int_equal(lapwing_gpu_count(&why), 0);
    assert_string_equal(profile()->phases[0].gpu.peak.unknown, why);
    options.gpu_memory = (lapwing_reading_plan)9;
    assert_int_equal(lapwing_phase_run("load", spike_in_run_two, NULL, &options, NULL),
                     LAPWING_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(a_brief_small_spike_shows_after_a_larger_peak),
        REAL_CLOCK_TEST(growth_over_several_processes_is_that_of_the_highest),
        REAL_CLOCK_TEST(overlapping_phases_keep_their_own_peaks),
        REAL_CLOCK_TEST(the_timeline_leaves_the_figures_as_they_were),
        REAL_CLOCK_TEST(pss_divides_shared_pages_and_its_ends_give_no_peak),
        REAL_CLOCK_TEST(an_extra_run_gives_the_pss_peak_and_nothing_else),
        REAL_CLOCK_TEST(polling_gives_the_pss_peak_of_the_timed_runs),
        REAL_CLOCK_TEST(without_a_gpu_its_memory_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
