/* The monitor, on the real kernel. */
#include "support/loads.h"

#include "monitor/backoff.h"
#include "record/peak.h"
#include "record/store.h"

#include <math.h>

#define HOUR (3600 * SECOND)
#define SLACK (SANITIZED || EMULATED ? 8 * MEBIBYTE : 2 * MEBIBYTE)

static lapwing_monitor *monitor;

static void start(lapwing_monitor_options options)
{
    options.size = sizeof options;
    assert_int_equal(lapwing_monitor_create(&options, &monitor), 0);
    assert_int_equal(lapwing_monitor_start(monitor), 0);
}

static lapwing_monitor_figures figures(void)
{
    lapwing_monitor_figures read = LAPWING_INIT(lapwing_monitor_figures);
    assert_int_equal(lapwing_monitor_read(monitor, &read), 0);
    return read;
}

static void await_samples(uint64_t more)
{
    for (uint64_t wanted = figures().samples + more; figures().samples < wanted;)
        sleep_for(MILLISECOND);
}

static const struct lw_series *series(const char *name)
{
    for (size_t i = 0; i < profile()->series_count; i++)
        if (strcmp(profile()->series[i].name, name) == 0)
            return &profile()->series[i];
    fail_msg("no series %s", name);
    return NULL;
}

static void it_samples_at_its_start_and_stop_and_stops_at_once(void)
{
    start((lapwing_monitor_options){.interval_ns = HOUR});
    assert_int_equal(lapwing_monitor_start(monitor), 0);
    assert_true(figures().running && figures().samples == 1 && isnan(figures().mean_cores));
    burn_for(60 * MILLISECOND);
    lapwing_monitor_stop(monitor);
    lapwing_monitor_stop(monitor);
    lapwing_monitor_figures done = figures();
    assert_true(!done.running && done.samples == 2);
    assert_near(done.mean_cores * (double)done.wall_ns, 60 * MILLISECOND, EMULATED ? 2 : 0.25);
    assert_true(done.peak_cores == done.mean_cores && done.mean_system_utilization > 0);
    assert_int_equal(done.peak_pss_bytes, LAPWING_UNKNOWN);
    sleep_for(2 * MILLISECOND);
    assert_int_equal(figures().wall_ns, done.wall_ns);
    lapwing_monitor_free(monitor);
}

static void a_spike_between_samples_counts_and_a_restart_forgets_it(void)
{
    int64_t before = lapwing_memory_rss_bytes();
    start((lapwing_monitor_options){.interval_ns = HOUR});
    spike_for(40 * MEBIBYTE, 0);
    assert_true(llabs(figures().peak_rss_bytes - before - 40 * MEBIBYTE) < SLACK);
    lapwing_monitor_stop(monitor);
    assert_int_equal(figures().peak_rss_method, LAPWING_PEAK_EXACT);
    assert_true(figures().mean_rss_bytes < before + SLACK);
    capture();
    assert_true(series("RSS")->peak == (double)figures().peak_rss_bytes);

    assert_int_equal(lapwing_monitor_start(monitor), 0);
    assert_int_equal(figures().samples, 1);
    assert_true(figures().peak_rss_bytes < before + SLACK);
    assert_int_equal(figures().peak_rss_method, LAPWING_PEAK_SAMPLED);
    assert_true(lapwing_memory_hwm_bytes() > before + 40 * MEBIBYTE - SLACK);
    lapwing_monitor_free(monitor);
}

static int64_t peak_by_a_tick(void)
{
    lw_store_lock();
    lw_peak_check_if_moved();
    int64_t peak = lw_peak_latest().lifetime;
    lw_store_unlock();
    return peak;
}

static void a_tick_finds_each_spike_that_raises_the_mark(void)
{
    int64_t before = lapwing_memory_rss_bytes();
    for (int64_t bytes = 32 * MEBIBYTE; bytes <= 64 * MEBIBYTE; bytes *= 2) {
        peak_by_a_tick();
        assert_true(peak_by_a_tick() < before + bytes - SLACK);
        spike_for(bytes, 0);
        assert_true(llabs(peak_by_a_tick() - before - bytes) < SLACK);
    }
}

static void peaks_stand_above_means(void)
{
    start((lapwing_monitor_options){.interval_ns = MILLISECOND, .pss = true, .pss_budget = 1});
    int64_t pss = figures().peak_pss_bytes;
    void *pages = hold(32 * MEBIBYTE, MAP_PRIVATE);
    burn_for(30 * MILLISECOND);
    while (figures().peak_pss_bytes < pss + 32 * MEBIBYTE - SLACK)
        await_samples(1);
    munmap(pages, 32 * MEBIBYTE);
    sleep_for(2 * figures().wall_ns);
    lapwing_monitor_stop(monitor);
    lapwing_monitor_figures done = figures();
    assert_true(done.peak_cores > done.mean_cores && done.mean_cores > 0);
    assert_true(done.mean_rss_bytes < done.peak_rss_bytes - 8 * MEBIBYTE);
    assert_true(done.mean_pss_bytes < done.peak_pss_bytes - 8 * MEBIBYTE);
    capture();
    assert_near(series("CPU")->mean, done.mean_cores, 0.1);
    assert_true(series("PSS")->peak == (double)done.peak_pss_bytes);
    assert_int_equal(series("RSS")->readings, done.samples);
    lapwing_monitor_free(monitor);
}

static void pss_backs_off_to_its_budget(void)
{
    struct lw_backoff backoff = {.budget = 0.02};
    lw_backoff_charge(&backoff, SECOND, 6 * MILLISECOND);
    assert_false(lw_backoff_is_due(&backoff, 1299 * MILLISECOND));
    assert_true(lw_backoff_is_due(&backoff, 1301 * MILLISECOND));

    start((lapwing_monitor_options){.interval_ns = MILLISECOND, .pss = true, .pss_budget = 1e-300});
    await_samples(10);
    lapwing_monitor_free(monitor);
    capture();
    assert_int_equal(series("PSS")->readings, 2);
}

static void it_gives_a_phase_sampled_peaks(void)
{
    spike_for(64 * MEBIBYTE, 0);
    start((lapwing_monitor_options){.interval_ns = MILLISECOND, .pss = true, .pss_budget = 1});
    {
        LAPWING_PHASE("watched");
        int64_t wanted = lapwing_memory_pss_bytes() + 16 * MEBIBYTE - SLACK / 2;
        void *pages = hold(16 * MEBIBYTE, MAP_PRIVATE);
        do
            await_samples(2);
        while (figures().peak_pss_bytes < wanted);
        munmap(pages, 16 * MEBIBYTE);
    }
    lapwing_monitor_free(monitor);
    {
        LAPWING_PHASE("alone");
    }
    const struct lw_phase *watched = &capture()->phases[0], *alone = &profile()->phases[1];
    assert_int_equal(watched->peak_rss_method, LAPWING_PEAK_SAMPLED);
    assert_true(fabs(watched->peak_rss.value - watched->start_rss.value - 16 * MEBIBYTE) < SLACK);
    assert_true(fabs(watched->pss.peak.value - watched->pss.end.value - 16 * MEBIBYTE) < SLACK);
    assert_int_equal(alone->peak_rss_method, LAPWING_PEAK_UNKNOWN);
    assert_contains(alone->pss.peak.unknown, "asked");
}

static void restart_in_child(void)
{
    assert_false(figures().running);
    lapwing_monitor_stop(monitor);
    if (!SANITIZED && !EMULATED) { /* ThreadSanitizer and qemu allow no thread after such a fork. */
        assert_int_equal(lapwing_monitor_start(monitor), 0);
        await_samples(2);
        lapwing_monitor_stop(monitor);
        capture();
        assert_int_equal(series("RSS")->readings, figures().samples);
    }
    lapwing_monitor_free(monitor);
}

static void a_forked_child_finds_it_stopped(void)
{
    start((lapwing_monitor_options){.interval_ns = 100 * MICROSECOND});
    if (SANITIZED) /* A starting thread allocates, and a fork would copy ASan's lock as held. */
        await_samples(2);
    for (int i = 0; i < (SANITIZED ? 2 : 20); i++)
        await_child(start_child(restart_in_child));
    await_samples(2);
    lapwing_monitor_free(monitor);
}

static void start_read_and_stop(void)
{
    for (int i = 0; i < 50; i++) {
        assert_int_equal(lapwing_monitor_start(monitor), 0);
        assert_true(figures().samples < 1000000);
        lapwing_monitor_stop(monitor);
    }
}

static void threads_may_share_it_with_recording_off(void)
{
    set_setting("LAPWING_ENABLE", "0");
    start((lapwing_monitor_options){.interval_ns = 100 * MICROSECOND, .pss = true});
    pthread_t other = start_thread(start_read_and_stop);
    start_read_and_stop();
    join_thread(other);
    assert_true(!figures().running && figures().samples >= 2 && figures().peak_rss_bytes > 0);
    lapwing_monitor_free(monitor);
}

static void bad_options_are_refused_and_a_new_one_knows_nothing(void)
{
    const size_t size = sizeof(lapwing_monitor_options);
    const lapwing_monitor_options bad[] = {{.size = 0},
                                           {.size = size, .interval_ns = -1},
                                           {.size = size, .interval_ns = 10},
                                           {.size = size, .pss_budget = NAN},
                                           {.size = size, .pss_budget = 2}};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_int_equal(lapwing_monitor_create(&bad[i], &monitor), LAPWING_ERROR_ARGUMENT);
    assert_int_equal(lapwing_monitor_start(monitor), LAPWING_ERROR_ARGUMENT);
    lapwing_monitor_free(monitor);
    assert_int_equal(lapwing_monitor_create(NULL, &monitor), 0);
    lapwing_monitor_stop(monitor);
    assert_true(figures().samples == 0 && isnan(figures().peak_cores));
    assert_int_equal(figures().peak_rss_bytes, LAPWING_UNKNOWN);
    lapwing_monitor_gpu_figures gpu = LAPWING_INIT(lapwing_monitor_gpu_figures);
    assert_int_equal(lapwing_monitor_read_gpu(monitor, 0, &gpu), LAPWING_ERROR_NOT_FOUND);
    lapwing_monitor_free(monitor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(it_samples_at_its_start_and_stop_and_stops_at_once),
        REAL_CLOCK_TEST(a_spike_between_samples_counts_and_a_restart_forgets_it),
        REAL_CLOCK_TEST(a_tick_finds_each_spike_that_raises_the_mark),
        REAL_CLOCK_TEST(peaks_stand_above_means),
        REAL_CLOCK_TEST(pss_backs_off_to_its_budget),
        REAL_CLOCK_TEST(it_gives_a_phase_sampled_peaks),
        REAL_CLOCK_TEST(a_forked_child_finds_it_stopped),
        REAL_CLOCK_TEST(threads_may_share_it_with_recording_off),
        REAL_CLOCK_TEST(bad_options_are_refused_and_a_new_one_knows_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
