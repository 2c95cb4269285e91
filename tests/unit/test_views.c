/* The views of a report, with a fake clock so that every figure is known. */
#include "support/support.h"

#include <errno.h>
#include <math.h>

#define OPTIONS(...) \
    (&(lapwing_report_options){.size = sizeof(lapwing_report_options), __VA_ARGS__})
#define FOLDED .format = LAPWING_FORMAT_FOLDED
#define CSV .format = LAPWING_FORMAT_CSV
#define TOO_FEW "too few samples: p90 needs 10, and p99 needs 100"
#define FEW "\"p90: " TOO_FEW "; p99: " TOO_FEW "\""

static char *output;
static size_t output_size;

static FILE *open_output(void)
{
    free(output);
    FILE *stream = open_memstream(&output, &output_size);
    assert_non_null(stream);
    return stream;
}

static int try_report(const lapwing_report_options *options)
{
    FILE *stream = open_output();
    int error = lapwing_report_print(stream, options);
    fclose(stream);
    return error;
}

static const char *report(const lapwing_report_options *options)
{
    assert_int_equal(try_report(options), 0);
    return output;
}

static int try_stats(const char *set, const char *name, const lapwing_report_options *options)
{
    FILE *stream = open_output();
    int error = lapwing_stat_print(stream, set, name, options);
    fclose(stream);
    return error;
}

static const char *stats(const char *set, const char *name, const lapwing_report_options *options)
{
    assert_int_equal(try_stats(set, name, options), 0);
    return output;
}

static void work(const char *name, int calls, int64_t ns)
{
    for (int i = 0; i < calls; i++) {
        LAPWING_SCOPE_DYNAMIC(name);
        spend(ns);
    }
}

/* 1,000 ns in all. Each order puts the outermost scopes differently. */
static void record_tree(void)
{
    work("a", 1, 100);
    LAPWING_BEGIN("b");
    spend(10);
    work("b.small", 2, 5);
    work("b.large", 1, 480);
    LAPWING_END();
    work("c", 2, 175);
    work("d", 5, 10);
}

static void the_tree_sorts_each_set_of_siblings(void)
{
    record_tree();
    assert_string_equal(report(OPTIONS(FOLDED)),
                        "a 100\nb 10\nb;b.small 10\nb;b.large 480\nc 350\nd 50\n");
    assert_string_equal(report(OPTIONS(FOLDED, .order = LAPWING_ORDER_TOTAL)),
                        "b 10\nb;b.large 480\nb;b.small 10\nc 350\na 100\nd 50\n");
    assert_string_equal(report(OPTIONS(FOLDED, .order = LAPWING_ORDER_SELF)),
                        "c 350\na 100\nd 50\nb 10\nb;b.large 480\nb;b.small 10\n");
    assert_string_equal(report(OPTIONS(FOLDED, .order = LAPWING_ORDER_COUNT)),
                        "d 50\nc 350\na 100\nb 10\nb;b.small 10\nb;b.large 480\n");
}

static void filters_hide_rows_and_lose_no_time(void)
{
    record_tree();
    assert_string_equal(report(OPTIONS(FOLDED, .depth = 1)), "a 100\nb 500\nc 350\nd 50\n");
    assert_string_equal(report(OPTIONS(FOLDED, .min_share = 0.2)),
                        "b 20\nb;b.large 480\nc 350\n(hidden) 150\n");
    assert_string_equal(report(OPTIONS(.view = LAPWING_VIEW_TREE, .min_share = 0.2, .width = 40)),
                        "Call tree   calls   total    self  share\n"
                        "b               1  500 ns   10 ns  50.0%\n"
                        "├─ b.large      1  480 ns  480 ns  48.0%\n"
                        "└─ 1 more           10 ns           1.0%\n"
                        "c               2  350 ns  350 ns  35.0%\n"
                        "2 more             150 ns          15.0%\n"
                        "\n"
                        "The filters hide 3 paths.\n");
    assert_null(strstr(report(OPTIONS(.view = LAPWING_VIEW_TREE, .depth = 1)), "└"));
    assert_contains(output, "The filters hide 2 paths.");
}

static void run_cycles(int count)
{
    for (int cycle = 1; cycle <= count; cycle++) {
        LAPWING_LAP("cycle", cycle);
        spend(1);
        work("step", 1, 10LL * cycle);
    }
}

static void laps_show_one_by_one_and_sums_drop_them(void)
{
    set_setting("LAPWING_MAX_LAPS", "2");
    LAPWING_BEGIN("solve");
    spend(96);
    run_cycles(4);
    LAPWING_END();
    assert_string_equal(report(OPTIONS(FOLDED)), "solve 96\n"
                                                 "solve;cycle (1) 1\nsolve;cycle (1);step 10\n"
                                                 "solve;cycle (2) 1\nsolve;cycle (2);step 20\n"
                                                 "solve;cycle 3+ 2\nsolve;cycle 3+;step 70\n");
    assert_string_equal(report(OPTIONS(CSV, .view = LAPWING_VIEW_SUMS)),
                        "path,depth,name,count,open,self_ns,share,self_estimated,total_ns,unknown\n"
                        "\"solve\",0,\"solve\",1,0,100,0.5,false,200,\n"
                        "\"solve > step\",1,\"step\",4,0,100,0.5,false,100,\n");
}

static void sums_keep_the_time_of_outermost_and_nested_laps(void)
{
    for (int epoch = 1; epoch <= 2; epoch++) {
        LAPWING_LAP("epoch", epoch);
        spend(7);
        run_cycles(2);
    }
    work("step", 1, 100);
    assert_string_equal(report(OPTIONS(FOLDED, .view = LAPWING_VIEW_SUMS)),
                        "epoch 14\ncycle 4\nstep 160\n");
}

static void the_first_matching_pattern_wins(void)
{
    record_tree();
    static const lapwing_group groups[] = {
        {"big", "*.large"}, {"bees", "b*"}, {"big", "[c]"}, {"none", "x?"}};
    assert_string_equal(report(OPTIONS(.groups = groups, .group_count = 4, .width = 44)),
                        "Groups      calls    self  of group  share\n"
                        "big             3  830 ns            83.0%\n"
                        "├─ b.large      1  480 ns     57.8%  48.0%\n"
                        "└─ c            2  350 ns     42.2%  35.0%\n"
                        "bees            3   20 ns             2.0%\n"
                        "├─ b            1   10 ns     50.0%   1.0%\n"
                        "└─ b.small      2   10 ns     50.0%   1.0%\n"
                        "none            0    0 ns               0%\n"
                        "others          6  150 ns            15.0%\n"
                        "├─ a            1  100 ns     66.7%  10.0%\n"
                        "└─ d            5   50 ns     33.3%   5.0%\n");
}

static void an_open_lap_counts_under_its_step(void)
{
    work("done", 1, 100);
    LAPWING_LAP("cycle", 1);
    spend(300);
    static const lapwing_group groups[] = {{"laps", "cycle"}};
    assert_contains(report(OPTIONS(CSV, .groups = groups, .group_count = 1)),
                    "\"laps\",\"cycle\",0,1,300,0.75,");
}

static void a_reset_child_makes_self_time_an_estimate(void)
{
    record_tree();
    assert_null(strchr(report(OPTIONS(.view = LAPWING_VIEW_TREE)), '~'));
    assert_int_equal(lapwing_stat_reset(NULL, "b.large"), 0);
    assert_contains(report(OPTIONS(.view = LAPWING_VIEW_TREE)), "~490 ns");
    assert_contains(output, "~ self: an estimate, as calls in it or under it were sampled, left "
                            "open, reset or overlapping\n");
}

static void add_from_worker(void)
{
    pthread_setname_np(pthread_self(), "worker");
    lapwing_stat_add_duration(lapwing_stat_get("io", "read"), 30);
}

static void record_stats(void)
{
    lapwing_stat_add_value(lapwing_stat_get("io", "size"), 0.5);
    lapwing_stat_add_duration(lapwing_stat_get("io", "read"), 10);
    lapwing_stat_get("io", "idle");
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "wait"), 7);
    run_thread(add_from_worker);
    work("scope", 1, 5);
}

static void a_set_prints_by_name_without_its_empty_stats(void)
{
    record_stats();
    assert_string_equal(stats("io", NULL, OPTIONS(CSV)),
                        "set,name,unit,count,slow,total,min,mean,p50,p90,p99,max,estimated,open,"
                        "unknown\n"
                        "\"io\",\"read\",\"ns\",2,0,40,10,20,10,,,30,false,0," FEW "\n"
                        "\"io\",\"size\",,1,0,0.5,0.5,0.5,0.5,,,0.5,false,0," FEW "\n");
    assert_string_equal(stats("io", "read", NULL),
                        "Stats in io  count  total    min   mean    p50    max\n"
                        "read             2  40 ns  10 ns  20 ns  10 ns  30 ns\n");
    assert_string_equal(stats(NULL, NULL, NULL), "Stats  count  total   min  mean   p50   max\n"
                                                 "scope      1   5 ns  5 ns  5 ns  5 ns  5 ns\n"
                                                 "wait       1   7 ns  7 ns  7 ns  7 ns  7 ns\n");
    assert_string_equal(stats("io", "idle", NULL), "No samples were recorded.\n");
}

static void groups_include_added_durations_once(void)
{
    static const lapwing_group groups[] = {{"match", "match.*"}};
    work("match.both", 1, 100);
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "match.both"), 50);
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "match.added"), 500);
    lapwing_stat_add_duration(lapwing_stat_get("gpu", "match.kernel"), 200);
    lapwing_stat_add_duration(lapwing_stat_get(NULL, "wait"), 110);
    lapwing_stat_add_duration(lapwing_stat_get("gpu", "not asked for"), 9999);
    lapwing_stat_add_value(lapwing_stat_get(NULL, "match.size"), 9999);
    {
        LAPWING_SCOPE_WITH("match.timer", LAPWING_IN_SET("server"));
        spend(40);
    }
    assert_string_equal(report(OPTIONS(CSV, .groups = groups, .group_count = 1)),
                        "group,name,count,open,self_ns,share,self_estimated,candidate,group_share,"
                        "unknown\n"
                        "\"match\",\"match.added\",1,0,500,0.5,false,,0.56179775,\n"
                        "\"match\",\"match.kernel\",1,0,200,0.2,false,,0.2247191,\n"
                        "\"match\",\"match.both\",2,0,150,0.15,false,,0.16853933,\n"
                        "\"match\",\"match.timer\",1,0,40,0.04,false,,0.04494382,\n"
                        "\"others\",\"wait\",1,0,110,0.11,false,,1,\n");
    assert_contains(report(OPTIONS(.groups = groups, .group_count = 1)), "890 ns            89.0%");
    assert_null(strstr(report(OPTIONS(.view = LAPWING_VIEW_FLAT)), "match.added"));
}

static void a_stat_prints_for_each_thread(void)
{
    record_stats();
    lapwing_stat_figures thread = LAPWING_INIT(lapwing_stat_figures);
    for (size_t i = 0; strcmp(thread.thread_name, "worker") != 0; i++)
        assert_int_equal(lapwing_profile_stat_thread_at(capture(), "io", "read", i, &thread), 0);
    char part[64];
    snprintf(part, sizeof part, "─ worker (thread %lld) ", (long long)thread.thread_id);
    assert_contains(stats("io", "read", OPTIONS(.per_thread = true)), part);
    snprintf(part, sizeof part, ",%lld,\"worker\",1,0,30,", (long long)thread.thread_id);
    assert_contains(stats("io", "read", OPTIONS(CSV, .per_thread = true)), part);
}

static void the_summary_has_the_stats_that_the_tree_lacks(void)
{
    record_stats();
    const char *section = strstr(report(NULL), "\nStats ");
    assert_non_null(section);
    assert_contains(section, "\nwait ");
    assert_contains(section, "\nStats in io ");
    assert_null(strstr(section, "\nscope "));
}

static void an_unknown_stat_is_an_error_and_prints_nothing(void)
{
    record_stats();
    assert_int_equal(lapwing_stat_remove("io", "size"), 0);
    const char *const unknown[][2] = {
        {"io", "size"}, {"io", "wait"}, {NULL, "read"}, {"absent", NULL}};
    for (size_t i = 0; i < LENGTH(unknown); i++) {
        assert_int_equal(try_stats(unknown[i][0], unknown[i][1], NULL), LAPWING_ERROR_NOT_FOUND);
        assert_string_equal(output, "");
    }
}

static void printing_with_recording_off_says_so(void)
{
    set_setting("LAPWING_ENABLE", "0");
    assert_contains(stats("io", "read", NULL), "Recording is off");
    assert_contains(stats(NULL, NULL, NULL), "Recording is off");
    assert_contains(stats("io", NULL, OPTIONS(.format = LAPWING_FORMAT_JSON)), "recording_off");
    assert_contains(stats("io", NULL, OPTIONS(.format = LAPWING_FORMAT_CSV)), "set,name,");
}

static void options_that_cannot_apply_are_refused(void)
{
    static const lapwing_group group = {"name", "*"}, no_pattern = {"name", NULL};
    const lapwing_report_options *const refused[] = {
        OPTIONS(.view = (lapwing_view)99),
        OPTIONS(.order = (lapwing_order)99),
        OPTIONS(.depth = -1),
        OPTIONS(.min_share = NAN),
        OPTIONS(.min_share = 1.5),
        OPTIONS(.group_count = 1),
        OPTIONS(.groups = &no_pattern, .group_count = 1),
        OPTIONS(.view = LAPWING_VIEW_GROUPS),
        OPTIONS(.view = LAPWING_VIEW_FLAT, .groups = &group, .group_count = 1),
        OPTIONS(.view = LAPWING_VIEW_FLAT, .depth = 1),
        OPTIONS(.view = LAPWING_VIEW_TREE, .per_thread = true),
        OPTIONS(.view = LAPWING_VIEW_PHASES, .order = LAPWING_ORDER_TOTAL),
        OPTIONS(FOLDED, .view = LAPWING_VIEW_STATS),
        NULL,
    };
    for (size_t i = 0; refused[i]; i++) {
        assert_int_equal(try_report(refused[i]), LAPWING_ERROR_ARGUMENT);
        assert_string_equal(output, "");
    }
}

/* Calls `check` with every view that each format has. */
static void for_each_view(void (*check)(const lapwing_report_options *))
{
    static const lapwing_group group = {"group", "b*"};
    for (lapwing_format format = 0; format <= LAPWING_FORMAT_FOLDED; format++) {
        for (lapwing_view view = 0; view <= LAPWING_VIEW_FUNCTIONS; view++) {
            if (format != LAPWING_FORMAT_FOLDED || view <= LAPWING_VIEW_TREE ||
                view == LAPWING_VIEW_SUMS)
                check(OPTIONS(.format = format, .view = view, .groups = &group,
                              .group_count = view == LAPWING_VIEW_GROUPS));
        }
    }
}

static void check_prints(const lapwing_report_options *options)
{
    assert_int_equal(!*report(options), options->format == LAPWING_FORMAT_FOLDED);
}

static void every_view_of_nothing_is_valid(void)
{
    for_each_view(check_prints);
}

static void check_full_device(const lapwing_report_options *options)
{
    FILE *full = fopen("/dev/full", "w");
    assert_non_null(full);
    assert_int_equal(lapwing_report_print(full, options), LAPWING_ERROR_IO);
    assert_int_equal(errno, ENOSPC);
    fclose(full);
}

static void every_view_reports_a_failed_write(void)
{
    record_tree();
    for_each_view(check_full_device);
}

static void recurse(int levels)
{
    for (int i = 0; i < levels; i++) {
        LAPWING_BEGIN("f");
        spend(1);
    }
    for (int i = 0; i < levels; i++)
        LAPWING_END();
}

static void folded_stacks_end_at_1024_frames_and_lose_no_time(void)
{
    set_setting("LAPWING_MAX_DEPTH", "5000");
    recurse(3000);
    const char *stacks = report(OPTIONS(FOLDED));
    assert_string_equal(strrchr(stacks, ';'), ";f 1977\n");
    assert_contains(report(OPTIONS(CSV)), "\n\"\",2999,\"f\",1,");
    assert_contains(report(OPTIONS(.view = LAPWING_VIEW_TREE)), "[2999] f");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_CLOCK_TEST(the_tree_sorts_each_set_of_siblings),
        FAKE_CLOCK_TEST(filters_hide_rows_and_lose_no_time),
        FAKE_CLOCK_TEST(laps_show_one_by_one_and_sums_drop_them),
        FAKE_CLOCK_TEST(sums_keep_the_time_of_outermost_and_nested_laps),
        FAKE_CLOCK_TEST(the_first_matching_pattern_wins),
        FAKE_CLOCK_TEST(an_open_lap_counts_under_its_step),
        FAKE_CLOCK_TEST(a_reset_child_makes_self_time_an_estimate),
        FAKE_CLOCK_TEST(a_set_prints_by_name_without_its_empty_stats),
        FAKE_CLOCK_TEST(groups_include_added_durations_once),
        FAKE_CLOCK_TEST(a_stat_prints_for_each_thread),
        FAKE_CLOCK_TEST(the_summary_has_the_stats_that_the_tree_lacks),
        FAKE_CLOCK_TEST(an_unknown_stat_is_an_error_and_prints_nothing),
        FAKE_CLOCK_TEST(printing_with_recording_off_says_so),
        FAKE_CLOCK_TEST(options_that_cannot_apply_are_refused),
        FAKE_CLOCK_TEST(every_view_of_nothing_is_valid),
        FAKE_CLOCK_TEST(every_view_reports_a_failed_write),
        FAKE_CLOCK_TEST(folded_stacks_end_at_1024_frames_and_lose_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
