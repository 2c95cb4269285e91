/* LAPWING_SCOPE_SAMPLED: exact counts, and honest estimates. */
#include "support/support.h"

static void sampled(const char *name, uint32_t period, int64_t ns)
{
    LAPWING_SCOPE_SAMPLED(name, period);
    spend(ns);
}

static void the_count_is_exact_and_the_times_are_marked(void)
{
    {
        LAPWING_SCOPE("outer");
        for (int i = 0; i < 10007; i++) {
            LAPWING_SCOPE_SAMPLED("lookup", 64);
            LAPWING_SCOPE("inner");
            spend(30);
        }
    }
    capture();
    assert_tree("outer:1 outer/lookup:10007 outer/lookup/inner:10007");
    assert_true(scope("outer/lookup").estimated);
    assert_true(flat("lookup").estimated);
    assert_true(scope("outer").estimated); /* Its self time is. */
    assert_false(scope("outer/lookup/inner").estimated);
    if (clock_is_fake()) {
        assert_int_equal(scope("outer/lookup").total_ns, 10007 * 30);
        assert_int_equal(scope("outer/lookup").p50_ns, 30);
    }
}

static void a_period_under_two_times_every_call(void)
{
    for (int i = 0; i < 100; i++) {
        sampled("zero", 0, i);
        sampled("one", 1, i);
        sampled("largest", UINT32_MAX, i);
    }
    capture();
    assert_tree("zero:100 one:100 largest:100");
    assert_false(scope("zero").estimated);
    assert_false(scope("one").estimated);
}

/* A sampler in step with the workload would be off by 90% or more. The recorder seeds itself, so
 * the margin is over five standard deviations. */
static void sampling_does_not_lock_on_to_a_rhythm(void)
{
    static const int rhythms[] = {2, 4, 7, 8, 9, 16};
    for (size_t i = 0; i < LENGTH(rhythms); i++) {
        char name[16];
        snprintf(name, sizeof name, "every %d", rhythms[i]);
        int64_t started = lapwing_now_ns();
        for (int call = 0; call < 100000; call++)
            sampled(name, 8, call % rhythms[i] ? 10 : 10000);
        capture();
        assert_near(scope(name).total_ns, lapwing_now_ns() - started, 0.2);
        assert_near(scope(name).p99_ns, 10000, 0.02);
    }
}

static void a_cold_first_call_is_not_multiplied(void)
{
    sampled("lookup", 64, SECOND);
    for (int i = 0; i < 1000; i++)
        sampled("lookup", 64, 100);
    capture();
    assert_int_equal(scope("lookup").total_ns, SECOND + 1000 * 100);
    assert_int_equal(scope("lookup").max_ns, SECOND);
}

static void about_one_call_in_the_period_reads_the_clock(void)
{
    sampled("lookup", 64, 1);
    uint64_t before = fake_clock_reads();
    for (int i = 0; i < 64000; i++)
        sampled("lookup", 64, 1);
    assert_near(fake_clock_reads() - before, 2 * 1000, 0.15);
}

static void an_untimed_call_is_seen_open(void)
{
    for (int i = 0; i < 20; i++) {
        LAPWING_SCOPE_SAMPLED("lookup", 1000);
        capture();
        assert_int_equal(scope("lookup").count, i);
        assert_int_equal(scope("lookup").open, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_CLOCKS_TEST(the_count_is_exact_and_the_times_are_marked),
        BOTH_CLOCKS_TEST(a_period_under_two_times_every_call),
        FAKE_CLOCK_TEST(sampling_does_not_lock_on_to_a_rhythm),
        FAKE_CLOCK_TEST(a_cold_first_call_is_not_multiplied),
        FAKE_CLOCK_TEST(about_one_call_in_the_period_reads_the_clock),
        BOTH_CLOCKS_TEST(an_untimed_call_is_seen_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
