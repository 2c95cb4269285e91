/* No parent has less time than its children, and shares add up to the whole, in every view. */
#include "support/stats.h"

#include "profile/view/view.h"
#include "record/range.h"
#include "stats/nesting.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PROGRAMS = 40,
    RANKS = 3,
    DEEPEST = 5,
    MOST_RANGES = 4,
    TREES = 2000,
    ITEMS = 30
};

#define assert_same_time(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-3)

static const char *const names[] = {"a", "b", "c", "d"};

static double with_open_calls(const struct lw_scope *scope)
{
    return lw_scope_total_ns(scope) + scope->open_ns;
}

/* Returns the time in the outermost scopes. */
static double check_tree(const struct lapwing_profile *profile, const struct lw_costs *costs)
{
    double *children_ns = calloc(profile->scope_count + 1, sizeof *children_ns), whole_ns = 0;
    assert_non_null(children_ns);
    for (size_t i = profile->scope_count; i-- > 0;) {
        const struct lw_scope *scope = &profile->scopes[i];
        double total_ns = with_open_calls(scope);
        assert_true(total_ns + 1e-3 >= children_ns[i]);
        assert_same_time(costs->paths[i].total_ns, total_ns);
        assert_same_time(costs->paths[i].self_ns, total_ns - children_ns[i]);
        *(scope->parent == LW_NO_INDEX ? &whole_ns : &children_ns[scope->parent]) += total_ns;
        if (profile->rank_count)
            assert_same_time(scope->ranks.mean_ns * (double)profile->rank_count, total_ns);
    }
    free(children_ns);
    assert_same_time(costs->whole_ns, whole_ns);
    return whole_ns;
}

static double folded_ns(const struct lapwing_profile *profile)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = LAPWING_FORMAT_FOLDED;
    assert_int_equal(lapwing_profile_print(profile, stream, &options), 0);
    fclose(stream);
    double sum = 0;
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        sum += strtod(strrchr(line, ' '), NULL);
    }
    free(text);
    return sum;
}

static void check_views(const struct lapwing_profile *profile)
{
    static const lapwing_group groups[] = {{"first", "[ab]"}};
    struct lw_view sums, grouped;
    assert_true(lw_view_compute(profile, &(lapwing_report_options){.view = LAPWING_VIEW_SUMS},
                                false, &sums));
    assert_true(lw_view_compute(
        profile,
        &(lapwing_report_options){.view = LAPWING_VIEW_GROUPS, .groups = groups, .group_count = 1},
        false, &grouped));
    double whole_ns = check_tree(profile, &sums.costs), by_name_ns = 0, by_process_ns = 0;
    assert_same_time(check_tree(&sums.sums, &sums.sum_costs), whole_ns);
    for (size_t i = 0; i < profile->flat_count; i++)
        by_name_ns += sums.costs.names[i].self_ns;
    for (size_t i = 0; i < profile->process_count; i++)
        by_process_ns += profile->processes[i].scopes_ns;
    assert_same_time(by_name_ns, whole_ns);
    assert_same_time(by_process_ns, whole_ns);
    assert_same_time(grouped.groups.list[0].self_ns + grouped.groups.list[1].self_ns, whole_ns);
    /* Each line is rounded. */
    assert_true(fabs(folded_ns(profile) - whole_ns) <= 0.5 * (double)profile->scope_count);
    lw_view_free(&sums);
    lw_view_free(&grouped);
}

/* A random program, which looks at itself as it goes and may die inside its scopes. */
static struct lw_range ranges[MOST_RANGES];
static bool may_die;

static void toggle_range(const char *name)
{
    struct lw_range *range = &ranges[random_below(MOST_RANGES)];
    if (range->node) {
        lw_range_close(range);
        range->node = NULL;
    } else {
        lw_scope_open_range(range, lw_site_key(NULL, name, LW_NODE_RANGE), name);
    }
}

static void do_something_rare(const char *name)
{
    uint64_t choice = random_below(40);
    if (choice < 20)
        toggle_range(name);
    else if (choice < 30)
        spend(MILLISECOND);
    else if (choice < 33)
        LAPWING_BEGIN(name);
    else if (choice < 36)
        check_views(capture());
    else if (choice < 38)
        lapwing_stat_reset(NULL, name);
    else if (choice == 38)
        lapwing_reset();
    else if (may_die)
        _exit(0);
}

static void act(int depth) /* NOLINT(misc-no-recursion) */
{
    spend((int64_t)random_below(1000));
    for (uint64_t left = depth < DEEPEST ? random_below(4) : 0; left > 0; left--) {
        const char *name = names[random_below(LENGTH(names))];
        uint64_t choice = random_below(20);
        if (choice < 8) {
            LAPWING_SCOPE(name);
            act(depth + 1);
        } else if (choice < 17) {
            LAPWING_SCOPE_SAMPLED(name, choice < 14 ? 3 : 1000);
            act(depth + 1);
        } else if (choice < 19) {
            LAPWING_LAP(name, left);
            act(depth + 1);
        } else {
            do_something_rare(name);
        }
    }
}

static void run_thread_of_program(void)
{
    memset(ranges, 0, sizeof ranges);
    for (int i = 0; i < 30; i++)
        act(0);
}

static void run_program(void)
{
    may_die = random_below(2);
    run_thread(run_thread_of_program);
    run_thread_of_program();
    check_views(capture());
}

static void any_program_nests_in_every_view(void)
{
    set_setting("PMI_SIZE", "3");
    for (int program = 0; program < PROGRAMS; program++) {
        char folder[32], rank[16];
        snprintf(folder, sizeof folder, "program%d", program);
        set_setting("LAPWING_OUTPUT", folder);
        set_setting("LAPWING_KEEP_THREADS", program % 2 ? "0" : "64");
        for (int i = 0; i < RANKS; i++) {
            snprintf(rank, sizeof rank, "%d", i);
            set_setting("PMI_RANK", rank);
            await_child(start_child(run_program));
            for (int draws = 0; draws < 1009; draws++) /* The next child's are its own. */
                random_below(2);
        }
        check_views(load(folder));
        assert_int_equal(profile()->rank_count, RANKS);
    }
}

static void make_tree(struct lw_nested *items)
{
    for (uint32_t i = 0; i < ITEMS; i++) {
        bool is_whole = random_below(2);
        items[i] = (struct lw_nested){.parent = i ? (uint32_t)random_below(i) : LW_OUTERMOST,
                                      .is_whole = is_whole,
                                      .measured = (double)random_below(1 + 100000 / (i * i + 1)),
                                      .guessed = is_whole ? 0 : (double)random_below(50000)};
    }
}

static void settling_keeps_what_was_measured(void)
{
    for (int tree = 0; tree < TREES; tree++) {
        struct lw_nested items[ITEMS];
        double children[ITEMS] = {0}, children_least[ITEMS] = {0};
        make_tree(items);
        lw_nesting_settle(items, ITEMS);
        for (size_t i = ITEMS; i-- > 0;) {
            const struct lw_nested *item = &items[i];
            assert_true(item->total >= children[i] && item->total >= item->measured);
            assert_true(item->total == round(item->total));
            if (item->is_whole && item->measured >= children_least[i])
                assert_true(item->total == item->measured);
            if (item->parent != LW_OUTERMOST) {
                children[item->parent] += item->total;
                children_least[item->parent] += fmax(item->measured, children_least[i]);
            }
        }
    }
}

/* Only its first call is timed. */
static void request(int64_t ns, int64_t flush_ns)
{
    LAPWING_SCOPE_SAMPLED("request", UINT32_MAX);
    spend(ns);
    if (flush_ns) {
        LAPWING_SCOPE("flush");
        spend(flush_ns);
    }
}

static void an_estimate_holds_the_children_that_its_samples_missed(void)
{
    LAPWING_BEGIN("outer");
    for (int i = 0; i < 1000; i++)
        request(i % 200 == 77 ? 0 : 2000, i % 200 == 77 ? 100 * MILLISECOND : 0);
    LAPWING_END();
    check_views(capture());
    assert_int_equal(scope("outer/request").total_ns, 995LL * 2000 + 500 * MILLISECOND);
    assert_int_equal(scope("outer").self_ns, 0);
    assert_string_equal(profile()->flat[0].name, "flush");
    assert_stat(NULL, "request", 1000, scope("outer/request").total_ns);
}

static void slow_first_requests(void)
{
    for (int i = 0; i < 100; i++)
        request(i ? 10 : MILLISECOND, 0);
}

static void an_estimate_fits_in_its_parent_open_or_ended(void)
{
    LAPWING_BEGIN("outer");
    slow_first_requests();
    capture();
    assert_int_equal(scope("outer/request").total_ns, MILLISECOND + 990);
    LAPWING_END();
    spend(SECOND);
    capture();
    assert_int_equal(scope("outer").total_ns, MILLISECOND + 990);
    assert_int_equal(scope("outer/request").total_ns, MILLISECOND + 990);
    assert_stat(NULL, "request", 100, MILLISECOND + 990);
}

static void an_estimate_fits_in_its_process(void)
{
    slow_first_requests();
    capture();
    assert_int_equal(scope("request").total_ns, MILLISECOND + 990);
}

static void a_parent_that_was_reset_holds_its_child_and_keeps_its_stat(void)
{
    for (int i = 0; i < 10; i++) {
        if (i == 9)
            assert_int_equal(lapwing_stat_reset(NULL, "epoch"), 0);
        LAPWING_SCOPE("epoch");
        LAPWING_SCOPE("step");
        spend(100);
    }
    check_views(capture());
    assert_int_equal(scope("epoch").total_ns, 1000);
    assert_true(scope("epoch").estimated);
    assert_int_equal(flat("epoch").total_ns, 100);
    assert_stat(NULL, "epoch", 1, 100);
}

static void resetting_one_name_changes_no_other_estimate(void)
{
    for (int i = 0; i < 10; i++) {
        if (i == 9)
            assert_int_equal(lapwing_stat_reset(NULL, "epoch"), 0);
        LAPWING_SCOPE("epoch");
        for (int call = 0; call < 100; call++)
            request(10, 0);
    }
    assert_stat(NULL, "request", 1000, 10000);
    assert_stat(NULL, "epoch", 1, 1000);
    request(10, 500);
    assert_int_equal(lapwing_stat_reset(NULL, "request"), 0);
    request(10, 0);
    request(10, 0);
    assert_stat(NULL, "request", 2, 20);
    check_views(profile());
}

static void assert_view_marks_a_raised_total(lapwing_view view)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.view = view;
    assert_int_equal(lapwing_profile_print(profile(), stream, &options), 0);
    fclose(stream);
    assert_contains(text, "raised to hold work");
    free(text);
}

static void reset_only_the_parent(void)
{
    request(10, 500);
    assert_int_equal(lapwing_stat_reset(NULL, "request"), 0);
    request(10, 0);
}

static void a_raised_total_is_marked_in_the_sums_and_over_ranks(void)
{
    set_setting("WORLD_SIZE", "1");
    set_setting("RANK", "0");
    reset_only_the_parent();
    capture();
    assert_view_marks_a_raised_total(LAPWING_VIEW_TREE);
    assert_view_marks_a_raised_total(LAPWING_VIEW_SUMS);
    assert_view_marks_a_raised_total(LAPWING_VIEW_RANKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(any_program_nests_in_every_view),
        FAKE_CLOCK_TEST(settling_keeps_what_was_measured),
        FAKE_CLOCK_TEST(an_estimate_holds_the_children_that_its_samples_missed),
        FAKE_CLOCK_TEST(an_estimate_fits_in_its_parent_open_or_ended),
        FAKE_CLOCK_TEST(an_estimate_fits_in_its_process),
        FAKE_CLOCK_TEST(a_parent_that_was_reset_holds_its_child_and_keeps_its_stat),
        FAKE_CLOCK_TEST(resetting_one_name_changes_no_other_estimate),
        FAKE_CLOCK_TEST(a_raised_total_is_marked_in_the_sums_and_over_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
