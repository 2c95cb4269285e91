/* A node's time in each run, from OpenVINO's running averages. */
#include "adapters/openvino/run_times.h"

#include "support/support.h"

enum {
    RUNS = 40
};

static void recover(const int64_t true_us[RUNS], int64_t times_ns[RUNS])
{
    int64_t averages_us[RUNS], total_us = 0;
    for (int64_t run = 0; run < RUNS; run++) {
        total_us += true_us[run];
        averages_us[run] = total_us / (run + 1);
    }
    run_times_from_averages(averages_us, RUNS, times_ns);
}

static void a_short_node_does_not_keep_a_share_of_its_cold_run(void **state)
{
    (void)state;
    int64_t true_us[RUNS] = {400}, times_ns[RUNS];
    for (size_t run = 1; run < RUNS; run++)
        true_us[run] = 10;
    recover(true_us, times_ns);
    assert_int_equal(times_ns[0], 400000);
    size_t close = 0;
    for (size_t run = 1; run < RUNS; run++)
        close += times_ns[run] >= 9000 && times_ns[run] <= 11000;
    assert_true(close >= RUNS * 3 / 4);
}

static void a_long_node_keeps_its_changes_from_run_to_run(void **state)
{
    (void)state;
    int64_t true_us[RUNS], times_ns[RUNS];
    for (int64_t run = 0; run < RUNS; run++)
        true_us[run] = run == 17 ? 90000 : 5000 + 701 * (run % 7);
    recover(true_us, times_ns);
    for (int64_t run = 0; run < RUNS; run++) {
        int64_t error_ns = times_ns[run] - 1000 * true_us[run];
        assert_true(error_ns >= -2000 * run && error_ns <= 2000 * run);
    }
}

static void no_time_is_negative(void **state)
{
    (void)state;
    int64_t true_us[RUNS] = {50}, times_ns[RUNS];
    recover(true_us, times_ns);
    for (size_t run = 1; run < RUNS; run++)
        assert_true(times_ns[run] >= 0 && times_ns[run] <= 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_node_does_not_keep_a_share_of_its_cold_run),
        cmocka_unit_test(a_long_node_keeps_its_changes_from_run_to_run),
        cmocka_unit_test(no_time_is_negative)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
