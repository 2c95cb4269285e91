#include "test_render.h"

#include "render/document/display.h"

static int64_t run_ns[] = {9000000, 8000000, 8250000};

static const char *text_at(struct fixture *fixture, int width)
{
    return render(fixture, lw_render_text, (struct lw_render_options){.width = width});
}

static void assert_headline(struct fixture *fixture, const char *expected)
{
    text_at(fixture, 200);
    fixture->output[strcspn(fixture->output, "\n")] = '\0';
    assert_string_equal(fixture->output, expected);
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* Also that no line ends in a space, or holds anything that would need an escape. */
static void assert_fits(struct fixture *fixture, int width)
{
    int column = 0;
    for (const char *at = text_at(fixture, width); *at;) {
        struct lw_glyph glyph = lw_glyph_at(at);
        column = *at == '\n' ? 0 : column + glyph.width;
        if (column > width || (glyph.escape[0] && *at != '\n') || strncmp(at, " \n", 2) == 0)
            fail_msg("at width %d, before \"%.40s\" in:\n%s", width, at, fixture->output);
        at += glyph.size;
    }
}

static void add_request(struct fixture *fixture)
{
    uint32_t request = add_scope(fixture, ROOT, "request", 1000, 1000 * MS);
    uint32_t decode = add_scope(fixture, request, "decode", 2000, 900 * MS);
    add_scope(fixture, decode, "matmul", 4000, 750 * MS);
    add_scope(fixture, request, "reply", 1000, 50 * MS);
}

static void kill_process(struct lw_process *process)
{
    process->state = LW_PROCESS_KILLED;
    process->signal = 9;
    process->exit_status = -1;
}

static void a_small_report_in_full(void **state)
{
    add_request(*state);
    assert_string_equal(text_at(*state, 72),
                        "matmul has the most self time: 750 ms, 75.0% of the time in scopes.\n"
                        "\n"
                        "./engine --threads 2\n"
                        "wall 1.20 s   CPU 1.50 cores   peak RSS 48.0 MiB\n"
                        "\n"
                        "Call tree     calls    total     self      p50      p99  share\n"
                        "request       1,000  1.00 s   50.0 ms  1.00 ms  1.00 ms   100% █████████\n"
                        "├─ decode     2,000   900 ms   150 ms   450 µs   450 µs  90.0% ████████▏\n"
                        "│  └─ matmul  4,000   750 ms   750 ms   188 µs   188 µs  75.0% ██████▊\n"
                        "└─ reply      1,000  50.0 ms  50.0 ms  50.0 µs  50.0 µs   5.0% ▌\n");
}

static void the_headline_is_the_most_important_news(void **state)
{
    struct fixture *fixture = *state;
    assert_has(text_at(fixture, 200), "add LAPWING_SCOPE(\"name\")");
    assert_headline(fixture, "Ran for 1.20 s on 1.50 cores, with a peak RSS of 48.0 MiB.");
    add_request(fixture);
    struct lw_phase *phase = add_phase(fixture, "execute", run_ns, 3);
    assert_headline(fixture, "execute takes 8.25 ms, the median of 3 runs.");
    phase->failed = true;
    assert_headline(fixture, "Phase execute failed after 3 runs.");
    phase->failed = false;
    fixture->processes[0].exit_status = 3;
    assert_headline(fixture, "The process failed with exit status 3.");
    kill_process(&fixture->processes[0]);
    add_open_stack(fixture, 0, 2);
    assert_headline(fixture, "The process was killed by SIGKILL in request › decode › matmul.");
}

static void a_child_that_vanished_is_news_only_inside_a_scope(void **state)
{
    struct fixture *fixture = *state;
    add_request(fixture);
    struct lw_process *child = add_process(fixture, "worker");
    child->state = LW_PROCESS_VANISHED;
    child->exit_status = -1;
    assert_lacks(text_at(fixture, 200), "abruptly");
    fixture->processes[0].exit_status = 137;
    add_open_stack(fixture, 1, 0);
    assert_headline(fixture, "Process 4201 ended abruptly (a signal, _exit or exec) in request.");
}

static void a_loop_that_never_ended_still_has_its_share(void **state)
{
    struct fixture *fixture = *state;
    uint32_t loop = add_scope(fixture, ROOT, "loop", 0, 0);
    add_scope(fixture, loop, "step", 10, 250 * MS);
    leave_open(fixture, loop, 1000 * MS);
    add_open_stack(fixture, 0, loop);
    const char *text = text_at(fixture, 100);
    assert_has(text, "loop has the most self time: ≥750 ms, 75.0%");
    assert_has(text, "main (thread 4200): loop, for ≥1.00 s\n");
    assert_has(text, "loop           0     1  ≥1.00 s   ≥750 ms");
    assert_has(text, "25.0% ██████\n");
    assert_has(text, "≥ total, self: includes open calls");
}

static void estimates_and_unknowns_have_footnotes(void **state)
{
    struct fixture *fixture = *state;
    add_request(fixture);
    fixture->scopes[3].time.estimated = fixture->scopes[3].self_estimated = true;
    add_phase(fixture, "load", run_ns, 1)->peak_rss_method = LAPWING_PEAK_SAMPLED;
    add_phase(fixture, "save", run_ns, 1)->peak_rss = (struct lw_figure){NAN, "it was larger"};
    fixture->profile.usage.cpu_cores = (struct lw_figure){NAN, "it runs still"};
    fixture->profile.usage.peak_rss = fixture->profile.usage.cpu_cores;
    const char *text = text_at(fixture, 100);
    assert_has(text, "~50.0 ms  ~50.0 ms  ~50.0 µs");
    assert_has(text, "~ total, self, p50, p99: estimated");
    assert_has(text, "~32.0 MiB\n");
    assert_has(text, "~ peak RSS: the largest sample");
    assert_has(text, "? peak RSS: it was larger\n");
    assert_has(text, "? CPU, peak RSS: it runs still\n");
    assert_has(text_at(fixture, 40), "~ total, self: estimated");
}

static void names_are_listed_when_one_is_spread_over_paths(void **state)
{
    add_request(*state);
    assert_lacks(text_at(*state, 100), "By self time");
    add_scope(*state, ROOT, "matmul", 1000, 250 * MS);
    assert_has(strstr(text_at(*state, 100), "By self time"), "\nmatmul        5,000  1.00 s ");
}

static void a_tree_of_phases_alone_is_not_repeated(void **state)
{
    add_phase(*state, "execute", run_ns, 3);
    uint32_t execute = add_scope(*state, ROOT, "execute", 3, 25 * MS);
    assert_lacks(text_at(*state, 100), "Call tree");
    add_scope(*state, execute, "conv", 3, 20 * MS);
    assert_has(text_at(*state, 100), "Call tree");
}

static void near_identical_long_names_stay_distinct(void **state)
{
    add_scope(*state, ROOT, "/model/encoder/blocks/layer.17/attention/self/query/MatMul", 1, MS);
    add_scope(*state, ROOT, "/model/encoder/blocks/layer.18/attention/self/query/MatMul", 1, MS);
    const char *tree = strstr(text_at(*state, 40), "Call tree");
    assert_has(tree, ".17/");
    assert_has(tree, ".18/");
}

static void a_wide_tree_keeps_its_costliest_paths(void **state)
{
    uint32_t root = add_scope(*state, ROOT, "root", 1, 200000 * MS);
    for (int i = 0; i < 100000; i++)
        add_scope(*state, root, i == 77777 ? "needle" : "hay", 1, i == 77777 ? 90000 * MS : MS);
    const char *text = text_at(*state, 100);
    assert_has(text, "├─ needle");
    assert_has(text, "└─ 99,996 more");
    assert_has(text, "--view shows one table whole");
    assert_in_range(count_lines(text), 10, 40);
}

static void a_deep_tree_stays_short_and_legible(void **state)
{
    uint32_t scope = add_scope(*state, ROOT, "main", 1, MS);
    for (int i = 0; i < 100000; i++)
        scope = add_scope(*state, scope, i < 50000 && i % 2 ? "odd" : "descend", 1, MS);
    add_open_stack(*state, 0, scope);
    const char *text = text_at(*state, 80);
    assert_has(text, "main › (49,996 more) › descend › odd");
    assert_has(text, "descend ×50,000");
    assert_has(text, "[15] descend");
    assert_has(text, "[16] 99,985 more");
    assert_in_range(count_lines(text), 10, 50);
}

static const char *const awkward_names[] = {
    "",
    "plain",
    "two words",
    "\033[31mred\r\n\a",
    "\xff\xfe\xc2\x9b\xe2\x80\xae\xe2\x80\xac\xf0\x9d\x85\xb3",
    "日本語のとても長いスコープの名前がここにありますがまだ終わりません",
    "👩\u200d💻 🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀 e\u0301e\u0301 \u0301",
    "a_very_long_name_with_no_spaces_in_it_at_all_that_runs_on_and_on_past_any_narrow_terminal",
};

static uint32_t pick(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33) % limit;
}

static const char *pick_name(uint64_t *seed)
{
    return awkward_names[pick(seed, sizeof awkward_names / sizeof *awkward_names)];
}

static void fill_at_random(struct fixture *fixture, uint64_t seed)
{
    uint32_t scope = ROOT, climbing = 2 + pick(&seed, 12);
    for (uint32_t left = 1 + pick(&seed, 100); left > 0; left--) {
        while (scope != ROOT && pick(&seed, climbing) == 0)
            scope = fixture->scopes[scope].parent;
        scope = add_scope(fixture, scope, pick_name(&seed), pick(&seed, 5),
                          pow(10, pick(&seed, 170) / 10.0));
        fixture->scopes[scope].time.estimated = pick(&seed, 8) == 0;
        if (pick(&seed, 8) == 0)
            leave_open(fixture, scope, MS);
    }
    for (uint32_t left = pick(&seed, 45); left > 0; left--) {
        struct lapwing_profile *profile = &fixture->profile;
        add_phase(fixture, pick_name(&seed), run_ns, pick(&seed, 4))->cpu_cores =
            (struct lw_figure){NAN, pick_name(&seed)};
        add_counter(fixture, pick_name(&seed), -pow(10, pick(&seed, 600) - 300.0));
        add_open_stack(fixture, 0, pick(&seed, scope + 1));
        fixture->facts[profile->fact_count++] =
            (struct lw_fact){pick_name(&seed), pick_name(&seed), NULL};
        fixture->warnings[profile->warning_count++] = (struct lw_warning){"w", pick_name(&seed)};
    }
    fixture->processes[0].command = pick_name(&seed);
    if (pick(&seed, 2))
        kill_process(&fixture->processes[0]);
}

static void any_profile_fits_any_width(void **state)
{
    (void)state;
    for (int seed = 0; seed < 40; seed++) {
        void *fixture = NULL;
        if (set_up(&fixture) != 0)
            abort();
        fill_at_random(fixture, (uint64_t)seed);
        for (int width = 20 + seed % 7; width < 200; width += width / 2)
            assert_fits(fixture, width);
        tear_down(&fixture);
    }
}

static void colour_changes_nothing_else(void **state)
{
    struct fixture *fixture = *state;
    fill_at_random(fixture, 3);
    char *plain = strdup(text_at(fixture, 80));
    render(fixture, lw_render_text, (struct lw_render_options){.width = 80, .color = true});
    assert_has(fixture->output, "\033[0m\n");
    char *kept = fixture->output;
    for (const char *at = fixture->output; *at; at++) {
        if (*at == '\033')
            at += strcspn(at, "m");
        else
            *kept++ = *at;
    }
    *kept = '\0';
    assert_string_equal(fixture->output, plain);
    free(plain);
}

static void an_empty_profile_says_so(void **state)
{
    struct fixture *fixture = *state;
    fixture->profile.process_count = 0;
    fixture->profile.usage.wall_ns = (struct lw_figure){NAN, "nothing was recorded"};
    assert_headline(fixture, "Nothing has been timed.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_small_report_in_full),
        FIXTURE_TEST(the_headline_is_the_most_important_news),
        FIXTURE_TEST(a_child_that_vanished_is_news_only_inside_a_scope),
        FIXTURE_TEST(a_loop_that_never_ended_still_has_its_share),
        FIXTURE_TEST(estimates_and_unknowns_have_footnotes),
        FIXTURE_TEST(names_are_listed_when_one_is_spread_over_paths),
        FIXTURE_TEST(a_tree_of_phases_alone_is_not_repeated),
        FIXTURE_TEST(near_identical_long_names_stay_distinct),
        FIXTURE_TEST(a_wide_tree_keeps_its_costliest_paths),
        FIXTURE_TEST(a_deep_tree_stays_short_and_legible),
        cmocka_unit_test(any_profile_fits_any_width),
        FIXTURE_TEST(colour_changes_nothing_else),
        FIXTURE_TEST(an_empty_profile_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
