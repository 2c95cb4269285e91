/* LAPWING_COUNTER. */
#include "support/support.h"

#include <math.h>

static double percentile(const char *name, double fraction)
{
    return lw_summary_quantile(&counter(name)->values, fraction);
}

static void a_counter_keeps_its_last_value_and_extremes(void)
{
    static const double values[] = {3.5, -2, 1e9, 0, 7};
    for (size_t i = 0; i < LENGTH(values); i++) {
        LAPWING_SCOPE_DYNAMIC(i % 2 ? "odd" : "level");
        LAPWING_COUNTER("level", values[i]);
    }
    assert_int_equal(capture()->counter_count, 1);
    assert_tree("level:3 odd:2");
    const struct lw_counter *level = counter("level");
    assert_int_equal(level->values.count, 5);
    assert_near(level->last, 7, 0);
    assert_near(level->values.min, -2, 0);
    assert_near(level->values.max, 1e9, 0);
    assert_near(level->values.total, 1e9 + 8.5, 0);
}

static void small_whole_values_have_exact_percentiles(void)
{
    for (int value = -64; value <= 64; value++)
        LAPWING_COUNTER("depth", value);
    LAPWING_COUNTER("depth", 1000);
    capture();
    for (int rank = 1; rank <= 129; rank++)
        assert_near(percentile("depth", rank / 130.0), rank - 65, 0);
}

static void whole_values_have_whole_percentiles(void)
{
    for (int value = 1; value <= 1000; value++)
        LAPWING_COUNTER("size", value);
    capture();
    for (int rank = 1; rank <= 1000; rank++) {
        double found = percentile("size", rank / 1000.0);
        assert_near(found, round(found), 0);
        assert_near(found, rank, 0.02);
    }
}

static double rising_value(int rank)
{
    return rank < 500 ? -pow(1.1, 100 - rank / 2.0) : pow(1.1, rank - 800);
}

static void percentiles_of_any_sign_and_scale_are_within_two_percent(void)
{
    for (int rank = 1; rank <= 1000; rank++)
        LAPWING_COUNTER("loss", rising_value(rank));
    capture();
    for (int rank = 1; rank <= 1000; rank++)
        assert_near(percentile("loss", rank / 1000.0), rising_value(rank), 0.02);
}

static void values_beyond_the_histogram_keep_exact_extremes(void)
{
    static const double values[] = {1.7e308, -1.7e308, 5e-324, -0.0, 1};
    for (size_t i = 0; i < LENGTH(values); i++)
        LAPWING_COUNTER("wild", values[i]);
    capture();
    assert_near(counter("wild")->values.min, -1.7e308, 0);
    assert_near(counter("wild")->values.max, 1.7e308, 0);
    assert_near(percentile("wild", 0.5), 0, 0);
}

static void values_that_are_not_finite_are_left_out(void)
{
    LAPWING_COUNTER("loss", 2);
    LAPWING_COUNTER("loss", NAN);
    LAPWING_COUNTER("loss", -INFINITY);
    capture();
    assert_int_equal(counter("loss")->values.count, 1);
    assert_near(counter("loss")->last, 2, 0);
    assert_contains(warning("bad_value"), "2 values");
}

static void set_next_turn(void)
{
    static int turn;
    spend(MILLISECOND);
    LAPWING_COUNTER("turn", ++turn);
}

static void the_last_value_is_the_newest_of_any_thread(void)
{
    set_setting("LAPWING_KEEP_THREADS", "2");
    for (int turn = 1; turn <= 9; turn++) {
        if (turn % 4 == 0)
            set_next_turn();
        else
            run_thread(set_next_turn);
        capture();
        assert_near(counter("turn")->last, turn, 0);
    }
    assert_near(counter("turn")->values.total, 45, 0);
    assert_near(percentile("turn", 0.5), 5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(a_counter_keeps_its_last_value_and_extremes),
        FAKE_CLOCK_TEST(small_whole_values_have_exact_percentiles),
        FAKE_CLOCK_TEST(whole_values_have_whole_percentiles),
        FAKE_CLOCK_TEST(percentiles_of_any_sign_and_scale_are_within_two_percent),
        FAKE_CLOCK_TEST(values_beyond_the_histogram_keep_exact_extremes),
        FAKE_CLOCK_TEST(values_that_are_not_finite_are_left_out),
        FAKE_CLOCK_TEST(the_last_value_is_the_newest_of_any_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
