/* The figures of well-formed scopes. */
#include "support/support.h"

#include <math.h>

#define YEAR (366 * 24 * 3600 * SECOND)

static void call(const char *name, int64_t ns)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spend(ns);
}

static void totals_self_times_and_extremes_are_exact(void)
{
    static const int64_t inner_ns[] = {700, 100003, 0, 41};
    for (size_t i = 0; i < LENGTH(inner_ns); i++) {
        LAPWING_SCOPE("outer");
        spend(5);
        call("inner", inner_ns[i]);
        spend(6);
    }
    capture();
    assert_tree("outer:4 outer/inner:4");
    lapwing_scope_figures inner = scope("outer/inner");
    assert_int_equal(inner.total_ns, 100744);
    assert_int_equal(inner.self_ns, 100744);
    assert_int_equal(inner.min_ns, 0);
    assert_int_equal(inner.max_ns, 100003);
    assert_false(inner.estimated);
    assert_int_equal(scope("outer").total_ns, 100788);
    assert_int_equal(scope("outer").self_ns, 44);
    assert_int_equal(scope("outer").min_ns, 11);
    assert_warnings("");
}

static void a_single_call_is_its_own_median(void)
{
    call("once", 123457);
    capture();
    assert_int_equal(scope("once").p50_ns, 123457);
    assert_int_equal(scope("once").p99_ns, LAPWING_UNKNOWN);
}

static void next_leaves_no_gap_between_siblings(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("layer");
        LAPWING_BEGIN("attention");
        spend(10);
        LAPWING_NEXT("mlp");
        spend(200);
        LAPWING_NEXT("attention");
        spend(3000);
        LAPWING_END();
    }
    capture();
    assert_tree("layer:3 layer/attention:6 layer/mlp:3");
    assert_int_equal(scope("layer/attention").total_ns, 9030);
    assert_int_equal(scope("layer/mlp").total_ns, 600);
    assert_int_equal(scope("layer").self_ns, 0);
}

static void a_block_closes_the_sibling_that_next_began(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("first");
        LAPWING_NEXT("second");
    }
    capture();
    assert_tree("first:3 second:3");
    assert_warnings("");
}

static void every_macro_shares_the_path_of_its_name(void)
{
    for (int i = 0; i < 3; i++) {
        call("work", 1);
        LAPWING_BEGIN("work");
        LAPWING_END();
        LAPWING_SCOPE("work");
    }
    capture();
    assert_tree("work:9");
}

static void a_dynamic_name_is_copied_and_not_known_by_its_address(void)
{
    char name[8];
    for (int i = 0; i < 9; i++) {
        snprintf(name, sizeof name, "op%d", i % 3);
        LAPWING_SCOPE_DYNAMIC(name);
        memset(name, 0, sizeof name);
    }
    capture();
    assert_tree("op0:3 op1:3 op2:3");
}

static void names_that_differ_in_one_byte_stay_apart(void)
{
    size_t names = 0;
    for (size_t length = 0; length <= 40; length++) {
        for (size_t changed = 0; changed <= length; changed++, names++) {
            char name[48] = "";
            memset(name, 'a', length);
            name[changed] = changed < length ? 'b' : '\0';
            call(name, 1);
        }
    }
    assert_int_equal(capture()->scope_count, names);
}

static void ten_thousand_paths_in_random_order_are_each_counted(void)
{
    static uint64_t expected[10000];
    for (size_t i = 0; i < 4 * LENGTH(expected); i++) {
        char name[16];
        uint64_t number = i < LENGTH(expected) ? i : random_below(LENGTH(expected));
        snprintf(name, sizeof name, "%d", (int)number);
        call(name, 1);
        expected[number]++;
    }
    assert_int_equal(capture()->scope_count, LENGTH(expected));
    for (size_t i = 0; i < LENGTH(expected); i++) {
        const struct lw_scope *found = &profile()->scopes[i];
        assert_int_equal(found->time.count, expected[strtol(found->name, NULL, 10)]);
    }
}

static void walk(int levels)
{
    LAPWING_SCOPE("walk");
    spend(10);
    LAPWING_SCOPE("visit");
    spend(1);
    if (levels > 1)
        walk(levels - 1);
}

static void recursion_counts_once_in_flat_totals(void)
{
    walk(5);
    {
        LAPWING_SCOPE("elsewhere");
        walk(2);
    }
    capture();
    assert_int_equal(flat("walk").count, 7);
    assert_int_equal(flat("walk").total_ns, 77);
    assert_int_equal(flat("walk").self_ns, 70);
    assert_int_equal(flat("visit").total_ns, 57);
    assert_int_equal(flat("visit").self_ns, 7);
}

static void the_mean_of_a_recursive_scope_is_that_of_its_calls(void)
{
    walk(3);
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    assert_int_equal(lapwing_stat_read(NULL, "walk", &figures), 0);
    assert_near(figures.total, 33, 1e-6);
    assert_near(figures.mean, (33 + 22 + 11) / 3.0, 1e-6);
}

static void an_open_call_is_apart_from_the_ended_ones(void)
{
    call("serve", 100);
    LAPWING_SCOPE("serve");
    call("request", 5000);
    spend(7);
    capture();
    assert_tree("serve:1+1 serve/request:1");
    assert_int_equal(scope("serve").total_ns, 100);
    assert_int_equal(scope("serve").self_ns, 100);
    assert_int_equal(profile()->scopes[0].open_ns, 5007);
    assert_warnings("");
}

static double draw(int shape)
{
    double fraction = random_fraction();
    switch (shape) {
    case 0: /* Short, where buckets are whole nanoseconds. */
        return 1 + 100 * fraction;
    case 1: /* Exponential. */
        return -50000 * log(fraction);
    case 2: /* Evenly over twelve orders of magnitude. */
        return pow(10, 12 * fraction);
    case 3: /* A fast mode, and a slow one in the tail. */
        return (fraction < 0.95 ? 800 : 3e7) * (1 + random_fraction() / 10);
    case 4: /* Pareto. */
        return 1000 / fraction;
    default: /* Just past a power of two, where a bucket is widest. */
        return fraction < 0.001 ? 1 : fraction < 0.999 ? 65536 : 1e6;
    }
}

static int compare_times(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static void percentiles_are_within_two_percent(void)
{
    static int64_t times[10000];
    for (int shape = 0; shape < 6; shape++) {
        for (size_t count = 100; count <= LENGTH(times); count *= 10) {
            char name[32];
            snprintf(name, sizeof name, "shape %d, %zu calls", shape, count);
            for (size_t i = 0; i < count; i++) {
                times[i] = (int64_t)draw(shape);
                call(name, times[i]);
            }
            qsort(times, count, sizeof *times, compare_times);
            capture();
            size_t percent = count / 100;
            assert_near(scope(name).p50_ns, times[50 * percent - 1], 0.02);
            assert_near(scope(name).p90_ns, times[90 * percent - 1], 0.02);
            assert_near(scope(name).p99_ns, times[99 * percent - 1], 0.02);
        }
    }
}

static void nothing_wraps_in_a_year(void)
{
    {
        LAPWING_SCOPE("year");
        for (int day = 0; day < 366; day++)
            call("day", YEAR / 366);
    }
    capture();
    assert_int_equal(scope("year").total_ns, YEAR);
    assert_int_equal(scope("year").p50_ns, YEAR);
    assert_int_equal(scope("year/day").total_ns, YEAR);
    assert_int_equal(scope("year/day").p99_ns, YEAR / 366);
    assert_near(profile()->usage.wall_ns.value, YEAR, 1e-9);
    assert_warnings("");
}

/* Each thread lives through the same ten years, so the clock goes back between them. */
static void live_a_decade(void)
{
    call("worker", 10 * YEAR);
    spend(-10 * YEAR);
}

static void the_sum_over_threads_passes_64_bits(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    for (int i = 0; i < 150; i++)
        run_thread(live_a_decade);
    assert_near(capture()->scopes[0].time.total, 1500.0 * YEAR, 1e-12);
    assert_int_equal(scope("worker").total_ns, INT64_MAX);
    assert_int_equal(scope("worker").p50_ns, 10 * YEAR);
}

static void real_times_agree_with_the_monotonic_clock(void)
{
    call("start", 0);
    int64_t before = lapwing_now_ns();
    LAPWING_BEGIN("wait");
    int64_t began = lapwing_now_ns();
    int64_t now = began;
    while (now < began + 20 * MILLISECOND)
        now = lapwing_now_ns();
    LAPWING_END();
    int64_t after = lapwing_now_ns();
    capture();
    assert_in_range(scope("wait").total_ns, (now - began) * 999 / 1000,
                    (after - before) * 1001 / 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(totals_self_times_and_extremes_are_exact),
        FAKE_CLOCK_TEST(a_single_call_is_its_own_median),
        FAKE_CLOCK_TEST(next_leaves_no_gap_between_siblings),
        BOTH_CLOCKS_TEST(a_block_closes_the_sibling_that_next_began),
        BOTH_CLOCKS_TEST(every_macro_shares_the_path_of_its_name),
        BOTH_CLOCKS_TEST(a_dynamic_name_is_copied_and_not_known_by_its_address),
        REAL_CLOCK_TEST(names_that_differ_in_one_byte_stay_apart),
        REAL_CLOCK_TEST(ten_thousand_paths_in_random_order_are_each_counted),
        FAKE_CLOCK_TEST(recursion_counts_once_in_flat_totals),
        FAKE_CLOCK_TEST(the_mean_of_a_recursive_scope_is_that_of_its_calls),
        FAKE_CLOCK_TEST(an_open_call_is_apart_from_the_ended_ones),
        FAKE_CLOCK_TEST(percentiles_are_within_two_percent),
        FAKE_CLOCK_TEST(nothing_wraps_in_a_year),
        FAKE_CLOCK_TEST(the_sum_over_threads_passes_64_bits),
        REAL_CLOCK_TEST(real_times_agree_with_the_monotonic_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
