/* Resetting and removing stats, scopes and everything else. */
#include "support/stats.h"

#include "format/layout.h"

#include <stdatomic.h>

static void add(const char *set, const char *name, int64_t ns)
{
    lapwing_stat_add_duration(lapwing_stat_get(set, name), ns);
}

static void fill(void)
{
    add(NULL, "x", 1);
    add("a", "x", 10);
    add("a", "xy", 100);
    add("ab", "x", 1000);
}

static void a_reset_reaches_live_exited_and_folded_threads_and_nothing_else(void)
{
    set_setting("LAPWING_KEEP_THREADS", "1");
    fill();
    for (int i = 0; i < 3; i++)
        run_thread(fill);
    assert_int_equal(lapwing_stat_reset("a", "x"), 0);
    assert_stat("a", "x", 0, 0);
    assert_stat("a", "xy", 4, 400);
    assert_int_equal(lapwing_stat_reset("a", NULL), 0);
    assert_stat("a", "xy", 0, 0);
    assert_stat(NULL, "x", 4, 4);
    assert_int_equal(lapwing_stat_reset(NULL, NULL), 0);
    assert_stat(NULL, "x", 0, 0);
    assert_stat("ab", "x", 4, 4000);
    fill();
    run_thread(fill);
    assert_stat("a", "x", 2, 20);
    assert_stat("ab", "x", 6, 6000);
}

static void unknown_names_are_errors(void)
{
    assert_int_equal(lapwing_stat_reset(NULL, NULL), 0);
    fill();
    LAPWING_COUNTER("level", 1);
    const char *const unknown[][2] = {
        {"a", "z"}, {"z", "x"}, {"z", NULL}, {"", "a"}, {"", "level"}};
    for (size_t i = 0; i < LENGTH(unknown); i++) {
        assert_int_equal(lapwing_stat_reset(unknown[i][0], unknown[i][1]), LAPWING_ERROR_NOT_FOUND);
        assert_int_equal(lapwing_stat_remove(unknown[i][0], unknown[i][1]),
                         LAPWING_ERROR_NOT_FOUND);
    }
}

static void nothing_of_the_old_samples_is_left(void)
{
    for (int i = 0; i < 100; i++)
        add(NULL, "x", i % 2 ? 1 : SECOND);
    lapwing_stat_reset(NULL, "x");
    for (int i = 1; i <= 3; i++)
        add(NULL, "x", i * 1000);
    lapwing_stat_figures x = read_stat(NULL, "x");
    assert_true(x.count == 3 && x.min == 1000 && x.max == 3000);
    assert_near(x.p50, 2000, 0.02);
}

static void a_removed_stat_is_unknown_until_its_handle_is_used(void)
{
    lapwing_stat *x = lapwing_stat_get("a", "x");
    fill();
    run_thread(fill);
    assert_int_equal(lapwing_stat_remove("a", "x"), 0);
    lapwing_reset();
    assert_false(stat_is_known("a", "x"));
    assert_int_equal(lapwing_stat_remove("a", "x"), LAPWING_ERROR_NOT_FOUND);
    assert_int_equal(lapwing_stat_remove("a", NULL), 0);
    assert_int_equal(lapwing_stat_reset("a", NULL), LAPWING_ERROR_NOT_FOUND);
    lapwing_stat_add_duration(x, 5);
    assert_stat("a", "x", 1, 5);
    assert_false(stat_is_known("a", "xy"));
    lapwing_stat_get("a", "xy");
    assert_stat("a", "xy", 0, 0);
}

static void fill_and_reset(void)
{
    fill();
    lapwing_stat_reset("a", "x");
}

static void folding_neither_forgets_nor_revives_a_name(void)
{
    set_setting("LAPWING_KEEP_THREADS", "0");
    run_thread(fill);
    lapwing_stat_remove("a", NULL);
    run_thread(fill_and_reset);
    assert_stat("a", "x", 0, 0);
    lapwing_stat_remove("a", "xy");
    assert_false(stat_is_known("a", "xy"));
}

static void long_names_are_told_apart(void)
{
    static char name[LW_NAME_LIMIT + 100];
    memset(name, 'n', sizeof name - 1);
    add("set", name, 1);
    name[sizeof name - 2] = 'm';
    assert_int_equal(lapwing_stat_remove("set", name), LAPWING_ERROR_NOT_FOUND);
    add("set", name, 2);
    assert_int_equal(lapwing_stat_remove("set", name), 0);
    assert_int_equal(capture()->stat_count, 1);
    assert_near(profile()->stats[0].summary.total, 1, 0);
}

static void step(void)
{
    LAPWING_SCOPE("outer");
    spend(10);
    LAPWING_BEGIN("inner");
    spend(5);
    LAPWING_NEXT("last");
    LAPWING_END();
    LAPWING_SCOPE_SAMPLED("sampled", 4);
}

static void a_scope_is_reset_by_its_name(void)
{
    for (int i = 0; i < 100; i++)
        step();
    assert_int_equal(lapwing_stat_reset(NULL, "inner"), 0);
    assert_int_equal(lapwing_stat_remove(NULL, "sampled"), 0);
    assert_false(stat_is_known(NULL, "sampled"));
    for (int i = 0; i < 9; i++)
        step();
    capture();
    assert_tree("outer:109 outer/inner:9 outer/last:109 outer/sampled:9");
    assert_true(profile()->scopes[0].self_estimated);
    assert_int_equal(lapwing_stat_reset(NULL, "outer"), 0);
    step();
    capture();
    assert_tree("outer:1 outer/inner:10 outer/last:110 outer/sampled:10");
    assert_true(scope("outer").self_ns >= 0);
}

static void a_scope_open_across_a_reset_counts_whole(void)
{
    for (int i = 0; i < 10; i++) {
        LAPWING_SCOPE("epoch");
        step();
        if (i < 9)
            continue;
        lapwing_reset();
        capture();
        assert_tree("epoch:0+1");
        step();
    }
    capture();
    assert_tree(
        "epoch:1 epoch/outer:1 epoch/outer/inner:1 epoch/outer/last:1 epoch/outer/sampled:1");
    assert_warnings("");
    if (clock_is_fake())
        assert_int_equal(scope("epoch").total_ns, 30);
}

static void train(int runs, int64_t ns)
{
    for (int i = 0; i < runs; i++) {
        LAPWING_PHASE("train");
        LAPWING_COUNTER("level", ns);
        spend(ns);
    }
}

static void resetting_everything_empties_phases_and_counters(void)
{
    train(30, 1000);
    fill();
    lapwing_reset();
    assert_stat("a", "x", 0, 0);
    assert_tree("");
    assert_int_equal(profile()->phase_count + profile()->counter_count, 0);
    train(10, 7);
    const struct lw_phase *phase = capture()->phases;
    assert_true(phase->runs == 10 && phase->kept_runs == 10);
    for (int i = 0; i < 10; i++)
        assert_int_equal(phase->run_ns[i], 7);
    assert_true(counter("level")->values.count == 10 && counter("level")->values.max == 7);
}

static atomic_bool stopping;
static atomic_int rounds;

static void record_a_while(void)
{
    lapwing_stat *time = lapwing_stat_get("set", "time");
    lapwing_stat *value = lapwing_stat_get("set", "value");
    for (int i = 0; i < 300; i++) {
        step();
        lapwing_stat_add_duration(time, 7);
        lapwing_stat_add_value(value, 7);
        lapwing_span span = lapwing_span_begin(lapwing_stat_get("set", "span"));
        lapwing_span_end(&span);
    }
    rounds++;
}

static void record_steadily(void)
{
    while (!stopping)
        record_a_while();
}

static void record_on_brief_threads(void)
{
    while (!stopping)
        run_thread(record_a_while);
}

static void check_sevens(const char *name, uint64_t most)
{
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    if (lapwing_stat_read("set", name, &figures) != 0 || figures.count == 0)
        return;
    assert_true(figures.count <= most);
    assert_near(figures.total, 7 * figures.count, 0);
    assert_true(figures.min == 7 && figures.max == 7);
}

static void resets_are_safe_while_threads_record_and_exit(void)
{
    set_setting("LAPWING_KEEP_THREADS", "2");
    record_a_while();
    pthread_t threads[] = {start_thread(record_steadily), start_thread(record_on_brief_threads)};
    for (int i = 0; i < 200 || rounds < 50; i++) {
        uint64_t before = (uint64_t)rounds;
        if (i % 2)
            lapwing_reset();
        else
            lapwing_stat_remove("set", NULL);
        lapwing_stat_figures time = LAPWING_INIT(lapwing_stat_figures);
        if (lapwing_stat_read("set", "time", &time) == 0)
            assert_true(time.count <= 300 * ((uint64_t)rounds - before + 2));
    }
    stopping = true;
    join_thread(threads[0]);
    join_thread(threads[1]);
    check_sevens("time", 300 * (uint64_t)rounds);
    check_sevens("value", 300 * (uint64_t)rounds);
    lapwing_reset();
    run_thread(record_a_while);
    assert_stat("set", "time", 300, 2100);
    assert_int_equal(read_stat("set", "span").open, 0);
    assert_tree("outer:300 outer/inner:300 outer/last:300 outer/sampled:300");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        REAL_CLOCK_TEST(a_reset_reaches_live_exited_and_folded_threads_and_nothing_else),
        REAL_CLOCK_TEST(unknown_names_are_errors),
        REAL_CLOCK_TEST(nothing_of_the_old_samples_is_left),
        REAL_CLOCK_TEST(a_removed_stat_is_unknown_until_its_handle_is_used),
        REAL_CLOCK_TEST(folding_neither_forgets_nor_revives_a_name),
        REAL_CLOCK_TEST(long_names_are_told_apart),
        BOTH_CLOCKS_TEST(a_scope_is_reset_by_its_name),
        BOTH_CLOCKS_TEST(a_scope_open_across_a_reset_counts_whole),
        FAKE_CLOCK_TEST(resetting_everything_empties_phases_and_counters),
        BOTH_CLOCKS_TEST(resets_are_safe_while_threads_record_and_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
