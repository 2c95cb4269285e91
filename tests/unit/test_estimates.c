/* The maths on fixed cases. Each expected figure is SciPy 1.10's, from the call named beside it. */
#include "support/support.h"

#include "stats/runs.h"
#include "stats/student.h"
#include "stats/verdict.h"

#include <math.h>

#define DIGITS 1e-8

static const double a[] = {10.2, 9.8, 10.5, 10.1, 9.9, 14.7, 10.0, 10.3, 9.7, 10.4};
static const double b[] = {10.9, 10.4, 11.6, 10.2, 10.8, 11.0, 19.3, 10.7, 10.1, 11.3};
static const struct lw_observations of_a = {a, LENGTH(a), NULL}, of_b = {b, LENGTH(b), NULL};

/* Lapwing widens the textbook's error by 1 + 1 / count, or over blocks by 1 + 0.5 / blocks. */
static struct lw_estimate without_margin(struct lw_estimate estimate, double margin)
{
    estimate.error /= margin;
    return estimate;
}

static void student_s_tail_is_t_sf(void)
{
    static const double cases[][3] = {{0, 3, 0.5},
                                      {0.5, 1, 0.3524163823496},
                                      {-1.25, 2, 0.8311330892663},
                                      {2.1, 4.37, 0.04888801896684},
                                      {2.262, 9, 0.02500642275123},
                                      {6, 9, 0.0001012496610338},
                                      {40, 5, 9.205981085886e-08},
                                      {1.96, 1000, 0.02513659247787},
                                      {4, 1000000.0, 3.167351700502e-05}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_near(lw_student_tail(cases[i][0], cases[i][1]), cases[i][2], DIGITS);
    assert_true(isnan(lw_student_tail(1, 0)) && isnan(lw_student_tail(NAN, 5)));
}

static void student_s_critical_value_is_t_isf(void)
{
    static const double cases[][3] = {
        {0.025, 1, 12.70620473643},   {0.025, 2, 4.302652729911},       {0.025, 4, 2.776445105198},
        {0.025, 6.5, 2.402002006767}, {0.025, 9, 2.262157162741},       {0.0001, 9, 6.010132129355},
        {0.9, 30, -1.310415022567},   {0.025, 100000.0, 1.959987707535}};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_near(lw_student_critical(cases[i][0], cases[i][1]), cases[i][2], DIGITS);
    assert_true(isnan(lw_student_critical(0.025, NAN)));
}

static void summaries_agree(void)
{
    struct lw_run_figures figures;
    struct lw_estimate location;
    assert_true(lw_times_summarize(a, LENGTH(a), &figures));
    assert_true(lw_estimate_location(of_a, &location));
    assert_near(figures.p50, 10.15, DIGITS); /* scoreatpercentile(a, 50) */
    assert_near(figures.p90, 10.92, DIGITS);
    assert_near(figures.geomean, 10.48318318478, DIGITS); /* gmean(a) */
    assert_near(location.value, 10.15, DIGITS);           /* trim_mean(a, 0.25) */
}

/* ttest_ind(log(b), log(a), equal_var=False, trim=0.25) */
static void an_unpaired_ratio_is_yuen_s_test(void)
{
    struct lw_estimate ratio;
    assert_true(lw_estimate_unpaired_ratio(of_a, of_b, &ratio));
    ratio = without_margin(ratio, 1.1);
    assert_near(ratio.value / ratio.error, 2.985805112274, DIGITS);
    assert_near(lw_estimate_p_nonzero(ratio), 0.01663900132955, DIGITS);
}

/* ttest_ind(log(b / a), zeros(10), equal_var=False, trim=0.25) */
static void a_paired_ratio_is_yuen_s_test_of_the_pairs(void)
{
    struct lw_estimate ratio;
    assert_true(lw_estimate_paired_ratio(of_a, of_b, &ratio));
    ratio = without_margin(ratio, 1.1);
    assert_near(ratio.value, 0.0623860284244, DIGITS); /* trim_mean(log(b / a), 0.25) */
    assert_near(ratio.value / ratio.error, 5.081898868066, DIGITS);
    assert_near(lw_estimate_p_nonzero(ratio), 0.003828283891247, DIGITS);
}

/* ttest_ind(b, a, equal_var=False), given each side's mean and sem. */
static void a_difference_is_welch_s_test(void)
{
    struct lw_estimate first = {10.56, 0.4671901825453, 9}, second = {11.63, 0.8648763559672, 9};
    assert_near(lw_estimate_p_nonzero(lw_estimate_difference(first, second)), 0.2949615683962,
                DIGITS);
}

/* t.interval(0.95, 4, mean(means), sem(means)), of the blocks' means. */
static void blocks_give_student_s_interval_of_their_means(void)
{
    static const double values[] = {10.2, 10.3, 11.5, 11.4, 9.1, 9.0, 10.8, 10.9, 12.2, 12.0};
    static const uint32_t blocks[] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
    struct lw_estimate location;
    assert_true(lw_estimate_location((struct lw_observations){values, 10, blocks}, &location));
    struct lw_interval interval = lw_estimate_interval(without_margin(location, 1.1), LW_ALPHA);
    assert_near(interval.low, 9.28905837092, DIGITS);
    assert_near(interval.high, 12.19094162908, DIGITS);
}

static struct lw_ratio judge(double ratio, double error)
{
    return lw_ratio_judge((struct lw_estimate){log(ratio), error, 1e9}, 100, 0.02, LW_ALPHA);
}

static void a_verdict_follows_from_the_interval(void)
{
    assert_int_equal(judge(1.01, 0.001).verdict, LW_VERDICT_SAME); /* Though it leaves out 1. */
    assert_int_equal(judge(1.015, 0.005).verdict, LW_VERDICT_SLOWER);
    assert_int_equal(judge(1 / 1.015, 0.005).verdict, LW_VERDICT_FASTER);
    assert_int_equal(judge(1, 0.011).verdict, LW_VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(2, NAN).verdict, LW_VERDICT_INCONCLUSIVE);
    assert_true(isnan(judge(1.5, 0.01).runs_needed));
}

static void the_runs_needed_give_a_verdict(void)
{
    for (int percent = -5; percent <= 5; percent++) {
        double ratio = 1 + percent / 100.0, needed = judge(ratio, 0.04).runs_needed;
        assert_true(needed > 100);
        assert_int_not_equal(judge(ratio, 0.04 * sqrt(100 / needed)).verdict,
                             LW_VERDICT_INCONCLUSIVE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(student_s_tail_is_t_sf),
        FAKE_CLOCK_TEST(student_s_critical_value_is_t_isf),
        FAKE_CLOCK_TEST(summaries_agree),
        FAKE_CLOCK_TEST(an_unpaired_ratio_is_yuen_s_test),
        FAKE_CLOCK_TEST(a_paired_ratio_is_yuen_s_test_of_the_pairs),
        FAKE_CLOCK_TEST(a_difference_is_welch_s_test),
        FAKE_CLOCK_TEST(blocks_give_student_s_interval_of_their_means),
        FAKE_CLOCK_TEST(a_verdict_follows_from_the_interval),
        FAKE_CLOCK_TEST(the_runs_needed_give_a_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
