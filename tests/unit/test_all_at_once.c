/* Reading, resetting and saving while threads record everything. ThreadSanitizer is the judge. */
#include "support/support.h"

#include "os/os.h"

#include <stdatomic.h>

enum {
    RECORDERS = 2,
    ROUNDS = 12
};

static atomic_bool stopping;
static atomic_int next_id;
static lapwing_monitor *monitor;

/* Relaxed, or it would order the threads and hide their races. */
static bool is_stopping(void)
{
    return atomic_load_explicit(&stopping, memory_order_relaxed);
}

static void record_each_kind(int64_t round)
{
    char name[16];
    snprintf(name, sizeof name, "op%d", (int)(round % 20));
    LAPWING_SCOPE("request");
    LAPWING_SCOPE_DYNAMIC(name);
    LAPWING_SCOPE_SAMPLED("lookup", 4);
    LAPWING_BEGIN("first");
    LAPWING_NEXT("second");
    LAPWING_END();
    LAPWING_COUNTER("depth", 1);
    LAPWING_INSTANT("mark");
    lapwing_stat_add_value(lapwing_stat_get("set", name), 1);
    lapwing_span span = lapwing_span_begin(lapwing_stat_get("set", "wait"));
    lapwing_span_end(&span);
}

static void record_on(void)
{
    int id = next_id++;
    for (int64_t round = 0; !is_stopping(); round++) {
        record_each_kind(round);
        lapwing_barrier_arrive(lapwing_barrier_get("set", "step", RECORDERS), id, round);
    }
}

static void live_briefly(void)
{
    LAPWING_PHASE("brief");
    record_each_kind(0);
}

static void turn_threads_over(void)
{
    while (!is_stopping())
        run_thread(live_briefly);
}

static void read_often(void)
{
    FILE *sink = fopen("report", "w");
    for (int round = 0; round < ROUNDS; round++) {
        lapwing_report_options options = {.size = sizeof options,
                                          .format = round % 2 ? LAPWING_FORMAT_JSON
                                                              : LAPWING_FORMAT_TEXT};
        assert_int_equal(lapwing_report_print(sink, &options), 0);
        lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
        assert_int_equal(lapwing_monitor_read(monitor, &figures), 0);
        load(RECORDING);
    }
    fclose(sink);
}

static void save_often(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        lapwing_format format = round % 2 ? LAPWING_FORMAT_CHROME : LAPWING_FORMAT_PERFETTO;
        assert_int_equal(lapwing_timeline_save("trace", format), 0);
    }
}

static void reset_on(void)
{
    while (!is_stopping()) {
        lapwing_stat_remove("set", "op0");
        lapwing_stat_reset("set", NULL);
        lapwing_timeline_stop();
        lapwing_reset();
        assert_int_equal(lapwing_timeline_start(0), 0);
        lw_os_sleep_until(lapwing_now_ns() + MILLISECOND);
    }
}

static void reading_resetting_and_saving_beside_recording(void)
{
    set_setting("LAPWING_OUTPUT", RECORDING);
    set_setting("LAPWING_TIMELINE", "64K");
    set_setting("LAPWING_KEEP_THREADS", "2");
    lapwing_monitor_options options = {.size = sizeof options, .interval_ns = MILLISECOND};
    assert_int_equal(lapwing_monitor_create(&options, &monitor), 0);
    assert_int_equal(lapwing_monitor_start(monitor), 0);
    pthread_t others[] = {start_thread(record_on), start_thread(record_on),
                          start_thread(turn_threads_over), start_thread(reset_on)};
    pthread_t saver = start_thread(save_often);
    read_often();
    join_thread(saver);
    stopping = true;
    for (size_t i = 0; i < LENGTH(others); i++)
        join_thread(others[i]);
    lapwing_monitor_free(monitor);

    lapwing_reset();
    run_thread(live_briefly);
    capture();
    assert_int_equal(flat("request").count, 1);
    assert_int_equal(counter("depth")->values.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(reading_resetting_and_saving_beside_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
