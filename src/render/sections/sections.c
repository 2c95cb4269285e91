/* The text and Markdown reports: the order of their parts, and those that are prose. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"
#include "render/document/html.h"
#include "render/document/units.h"
#include "render/render.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_WARNINGS = 10,
    MOST_OPEN_STACKS = 8,
    MOST_FACTS = 40,
    MOST_ROWS_ON_A_PAGE = 500,
    MOST_PATH_STEPS = 6,
    LONGEST_OWNER = 49, /* In bytes. */
};

size_t lw_report_listed(struct lw_report *report, size_t count, size_t most)
{
    if (report->asked->view != LAPWING_VIEW_DEFAULT)
        return count;
    report->abridged |= count > most;
    return count > most ? most - 1 : count;
}

size_t lw_report_shown(struct lw_report *report, size_t count, size_t most)
{
    return lw_report_listed(report, count, report->page.html ? MOST_ROWS_ON_A_PAGE : most);
}

struct lw_row *lw_table_add_candidate_row(struct lw_table *table, const char *name,
                                          const char *candidate)
{
    struct lw_row *row = lw_table_add_row(table, candidate ? NULL : name);
    if (!candidate)
        return row;
    /* Candidates differ most often at their ends. */
    size_t size = strlen(candidate);
    const char *end = candidate + (size > LONGEST_OWNER ? size - LONGEST_OWNER : 0);
    while (end > candidate && ((unsigned char)*end & 0xc0) == 0x80)
        end++;
    snprintf(row->label, sizeof row->label, "%.40s (%s%.49s)", name, end > candidate ? "…" : "",
             end);
    return row;
}

/* A name in a path, and how many times in a row it is there. */
struct step {
    const char *name;
    size_t repeats;
};

/* Reads the step that ends at `*scope`, and moves on to its caller. */
static struct step take_step(const struct lw_scope *scopes, uint32_t *scope)
{
    struct step step = {scopes[*scope].name, 0};
    for (; *scope != LW_NO_INDEX && strcmp(scopes[*scope].name, step.name) == 0; step.repeats++)
        *scope = scopes[*scope].parent;
    return step;
}

void lw_print_path(struct lw_report *report, uint32_t scope)
{
    struct step steps[MOST_PATH_STEPS]; /* Innermost first. The last is always the outermost. */
    size_t length = 0, skipped = 0;
    while (scope != LW_NO_INDEX) {
        if (length == MOST_PATH_STEPS)
            skipped += steps[--length].repeats;
        steps[length++] = take_step(report->profile->scopes, &scope);
    }
    for (size_t i = length; i-- > 0;) {
        lw_page_term(&report->page, steps[i].name);
        if (steps[i].repeats > 1)
            lw_page_termf(&report->page, "×%s", lw_units_count(steps[i].repeats).text);
        if (i > 0)
            lw_page_term(&report->page, "›");
        if (i == length - 1 && skipped > 0)
            lw_page_termf(&report->page, "(%s more) ›", lw_units_count(skipped).text);
    }
}

static void print_heading(struct lw_page *page, const char *title)
{
    lw_page_begin_heading(page);
    lw_page_put(page, title);
    lw_page_end_line(page);
}

static void print_more(struct lw_page *page, size_t count)
{
    if (count == 0)
        return;
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_termf(page, "%s more", lw_units_count(count).text);
    lw_page_end_line(page);
}

static void print_aside(struct lw_page *page, const char *words)
{
    lw_page_end_line(page);
    if (page->html)
        lw_html_begin_block(page, "<p class=\"advice\">", "</p>");
    else
        lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, words);
    lw_page_end_line(page);
}

/* Adds "label value" to a line of them, or starts another line. */
static void print_pair(struct lw_page *page, const char *label, const char *value, const char *unit)
{
    if (page->html) {
        lw_html_figure(page, label, value, unit);
        return;
    }
    int width = lw_display_width(label) + 1 + lw_display_width(value) + lw_display_width(unit);
    if (page->markdown && page->column > 0)
        lw_page_term(page, "·");
    if (page->column > 0 && page->column + 3 + width > page->width)
        lw_page_end_line(page);
    else if (page->column > 0)
        lw_page_move_to(page, page->column + 3);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_put(page, label);
    lw_page_style(page, LW_STYLE_PLAIN);
    lw_page_move_to(page, page->column + 1);
    lw_page_put(page, value);
    lw_page_put(page, unit);
}

/* One footnote for each run of figures that are unknown for the same reason. */
static void print_unknown_usage(struct lw_page *page, const struct lw_usage *usage)
{
    static const char *const labels[] = {"wall", "CPU", "peak RSS"};
    const struct lw_figure *figures[] = {&usage->wall_ns, &usage->cpu_cores, &usage->peak_rss,
                                         NULL};
    for (size_t i = 0; figures[i]; i++) {
        if (!isnan(figures[i]->value))
            continue;
        lw_page_style(page, LW_STYLE_FAINT);
        page->indent = 2;
        if (page->column == 0)
            lw_page_term(page, "?");
        const char *reason = lw_figure_reason(figures[i]);
        const struct lw_figure *next = figures[i + 1];
        bool shared = next && isnan(next->value) && strcmp(lw_figure_reason(next), reason) == 0;
        lw_page_termf(page, "%s%c", labels[i], shared ? ',' : ':');
        if (shared)
            continue;
        lw_page_words(page, reason);
        lw_page_end_line(page);
    }
}

static void print_process_totals(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    uint64_t recorded = 0, threads = 0, running = 0;
    double recording_bytes = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        recorded += profile->processes[i].members;
        threads += profile->processes[i].threads;
        running += profile->processes[i].state == LW_PROCESS_RUNNING;
        recording_bytes += fmax(profile->processes[i].recording_bytes, 0);
    }
    uint64_t seen = profile->tree.processes_seen;
    uint64_t processes = seen > recorded ? seen : recorded;
    if (profile->repeats.count > 1 && !profile->trial_count)
        print_pair(&report->page, "runs", lw_units_count(profile->repeats.count).text, "");
    if (profile->rank_count > 1)
        print_pair(&report->page, "ranks", lw_units_count(profile->rank_count).text, "");
    if (processes > 1)
        print_pair(&report->page, "processes", lw_units_count(processes).text, "");
    if (threads > 1)
        print_pair(&report->page, "threads", lw_units_count(threads).text, "");
    if (recording_bytes > 0)
        print_pair(&report->page, "recording", lw_units_bytes(recording_bytes).text, "");
    if (running > 0)
        print_pair(&report->page, "still", "running", "");
}

static void print_command(struct lw_report *report)
{
    const char *command = report->profile->processes[0].command;
    if (!command || !*command)
        return;
    if (report->page.html)
        lw_html_begin_block(&report->page, "<p class=\"command\">", "</p>");
    lw_page_put(&report->page, command);
    lw_page_end_line(&report->page);
}

static void print_bounded(struct lw_page *page, const char *label, bool is_least,
                          struct lw_quantity figure)
{
    print_pair(page, label, lw_units_marked(is_least, "≥", figure).text, "");
}

static void print_count(struct lw_page *page, const char *label, double count, bool is_least)
{
    if (count > 0 && count < 0x1p63)
        print_bounded(page, label, is_least, lw_units_count((uint64_t)count));
}

/* What is 0 is left out. */
static void print_work(struct lw_page *page, const struct lw_usage *usage)
{
    if (!(usage->user_ns.value + usage->system_ns.value > 0))
        return;
    bool is_least = usage->wall_is_lower_bound || usage->cpu_is_lower_bound;
    print_bounded(page, "user", is_least, lw_units_time(usage->user_ns.value));
    print_bounded(page, "system", is_least, lw_units_time(usage->system_ns.value));
    if (usage->throttled_ns.value > 0)
        print_bounded(page, "throttled", usage->wall_is_lower_bound,
                      lw_units_time(usage->throttled_ns.value));
    print_count(page, "switches",
                usage->voluntary_switches.value + usage->involuntary_switches.value, is_least);
    print_count(page, "faults", usage->minor_faults.value + usage->major_faults.value, is_least);
    print_count(page, "major faults", usage->major_faults.value, is_least);
    if (usage->read_bytes.value > 0)
        print_bounded(page, "read", is_least, lw_units_bytes(usage->read_bytes.value));
    if (usage->written_bytes.value > 0)
        print_bounded(page, "written", is_least, lw_units_bytes(usage->written_bytes.value));
}

static void print_footnote(struct lw_page *page, bool applies, const char *mark, const char *note)
{
    if (!applies)
        return;
    lw_page_style(page, LW_STYLE_FAINT);
    page->indent = 2;
    lw_page_term(page, mark);
    lw_page_words(page, note);
    lw_page_end_line(page);
}

void lw_print_usage(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    const struct lw_usage *usage = &report->profile->usage;
    if (report->profile->process_count == 0)
        return;
    lw_page_end_line(page);
    print_command(report);
    print_bounded(page, "wall", usage->wall_is_lower_bound, lw_units_time(usage->wall_ns.value));
    print_pair(
        page, "CPU",
        lw_units_marked(usage->cpu_is_lower_bound, "≥", lw_units_cores(usage->cpu_cores.value))
            .text,
        " cores");
    print_bounded(page, "peak RSS", usage->wall_is_lower_bound || usage->cpu_is_lower_bound,
                  lw_units_bytes(usage->peak_rss.value));
    if (!isnan(usage->peak_pss.value))
        print_pair(
            page, "peak PSS",
            lw_units_marked(usage->pss_is_estimated, "~", lw_units_bytes(usage->peak_pss.value))
                .text,
            "");
    /* On a page the first line is of large tiles, and the rest is detail. */
    if (page->html)
        lw_page_end_line(page);
    print_process_totals(report);
    if (!page->html)
        lw_page_end_line(page);
    print_work(page, usage);
    if (page->column > 0 || page->html)
        lw_page_end_line(page);
    print_footnote(page, usage->wall_is_lower_bound, "≥", LW_UNSEEN_END_NOTE);
    print_footnote(page, usage->cpu_is_lower_bound, "≥", LW_DROPPED_WORK_NOTE);
    print_footnote(page, usage->pss_is_estimated, "~", LW_ESTIMATED_PSS_NOTE);
    print_unknown_usage(page, usage);
}

void lw_print_warnings(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    size_t count = report->profile->warning_count,
           shown = lw_report_listed(report, count, MOST_WARNINGS);
    if (count > 0)
        lw_page_end_line(page);
    for (size_t i = 0; i < shown; i++) {
        page->indent = 2;
        lw_page_style(page, LW_STYLE_WARNING);
        lw_page_term(page, "warning:");
        lw_page_style(page, LW_STYLE_PLAIN);
        lw_page_words(page, report->profile->warnings[i].message);
        lw_page_end_line(page);
    }
    print_more(page, count - shown);
}

static void print_open_stack(struct lw_report *report, const struct lw_open_stack *stack)
{
    struct lw_page *page = &report->page;
    lw_page_begin_item(page);
    page->indent = 2;
    if (stack->thread_name && *stack->thread_name)
        lw_page_term(page, stack->thread_name);
    lw_page_style(page, LW_STYLE_FAINT);
    const struct lw_process *process = &report->profile->processes[stack->process];
    if (report->profile->process_count > 1) {
        if (process->rank >= 0)
            lw_page_termf(page, "(rank %" PRId64 ", pid %" PRId64 ",", process->rank, process->pid);
        else
            lw_page_termf(page, "(pid %" PRId64 ",", process->pid);
        lw_page_termf(page, "thread %" PRId64 "):", stack->thread_id);
    } else {
        lw_page_termf(page, "(thread %" PRId64 "):", stack->thread_id);
    }
    lw_page_style(page, LW_STYLE_PLAIN);
    lw_print_path(report, stack->scope);
    if (stack->elapsed_ns > 0) {
        lw_page_put(page, ",");
        lw_page_termf(page, "for ≥%s", lw_units_time(stack->elapsed_ns).text);
    }
    lw_page_end_line(page);
}

/* Lists up to `most` threads of the processes that are running, or of the others. */
static size_t print_stacks_of(struct lw_report *report, bool running, size_t most)
{
    const struct lapwing_profile *profile = report->profile;
    size_t shown = 0;
    for (size_t i = 0; i < profile->open_stack_count && shown < most; i++) {
        const struct lw_open_stack *stack = &profile->open_stacks[i];
        if ((profile->processes[stack->process].state == LW_PROCESS_RUNNING) == running) {
            print_open_stack(report, stack);
            shown++;
        }
    }
    return shown;
}

void lw_print_open_stacks(struct lw_report *report)
{
    size_t count = report->profile->open_stack_count;
    size_t shown = lw_report_listed(report, count, MOST_OPEN_STACKS);
    if (count > 0)
        print_heading(&report->page, "Open scopes");
    size_t alive = print_stacks_of(report, true, shown);
    if (alive > 0 && alive < shown)
        print_heading(&report->page, "Open when their process ended");
    print_stacks_of(report, false, shown - alive);
    print_more(&report->page, count - shown);
}

/* The machine is part of a benchmark's result. A run's summary is shorter without it. */
static bool is_fact_wanted(const struct lw_report *report, const struct lw_fact *fact)
{
    static const char *const of_machine[] = {"processor", "governor", "system", "lapwing", "CPUs"};
    for (size_t i = 0; i < sizeof of_machine / sizeof *of_machine; i++)
        if (strcmp(fact->key, of_machine[i]) == 0)
            return report->page.html || report->profile->trial_count > 0;
    return true;
}

static void print_fact(struct lw_page *page, const struct lw_fact *fact, int key_width)
{
    lw_page_begin_item(page);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_put_fitted(page, fact->key, key_width, LW_NO_FOCUS);
    lw_page_put(page, page->markdown ? ":" : "");
    lw_page_style(page, LW_STYLE_PLAIN);
    page->indent = key_width + 2;
    lw_page_move_to(page, page->indent);
    lw_page_words(page, fact->value);
    if (fact->candidate && strcmp(fact->candidate, fact->value) != 0) {
        lw_page_style(page, LW_STYLE_FAINT);
        lw_page_put(page, ",");
        lw_page_term(page, "in");
        lw_page_term(page, fact->candidate);
    }
    lw_page_end_line(page);
}

void lw_print_facts(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    const struct lw_fact *first[MOST_FACTS];
    size_t count = 0;
    for (size_t i = 0; i < report->profile->fact_count; i++) {
        const struct lw_fact *fact = &report->profile->facts[i];
        if (is_fact_wanted(report, fact) && count++ < MOST_FACTS)
            first[count - 1] = fact;
    }
    size_t shown = count > MOST_FACTS ? MOST_FACTS - 1 : count;
    report->abridged |= shown < count;
    int key_width = 0, widest = page->width / 5 * 2;
    for (size_t i = 0; i < shown; i++) {
        int width = lw_display_width(first[i]->key);
        if (width > key_width)
            key_width = width < widest ? width : widest;
    }
    if (count > 0)
        print_heading(page, "Facts");
    for (size_t i = 0; i < shown; i++)
        print_fact(page, first[i], key_width);
    print_more(page, count - shown);
}

#define ADD_SCOPES                                                                             \
    "No scopes were recorded. To see where the time goes, add LAPWING_SCOPE(\"name\") to the " \
    "program and link with -llapwing."
/* A process that may not write leaves no file, and so no warning. */
#define ALLOW_WRITING " If it has scopes, check that its user may write to the recording's folder."

void lw_print_advice_if_empty(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    if (profile->scope_count == 0 && profile->phase_count == 0 && profile->stat_count == 0 &&
        profile->barrier_count == 0 && !lw_profile_was_off(profile) &&
        !lw_profile_is_damaged(profile))
        print_aside(&report->page,
                    profile->tree.was_watched ? ADD_SCOPES ALLOW_WRITING : ADD_SCOPES);
}

static void print_benchmarks(struct lw_report *report)
{
    lw_print_trials(report);
    lw_print_models(report);
}

static void print_sets(struct lw_report *report)
{
    lw_print_stats(report);
    lw_print_barriers(report);
}

static void print_parts(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    lw_print_headline(report);
    lw_print_model_findings(report);
    lw_print_usage(report);
    lw_print_warnings(report);
    print_benchmarks(report);
    lw_print_gpus(report);
    lw_print_phases(report);
    lw_print_open_stacks(report);
    lw_print_barriers(report);
    /* A model's scopes are its phases and operators, and its processes are our own workers. */
    bool is_of_models = lw_profile_model_trial(profile);
    if (!is_of_models)
        lw_print_scopes(report);
    lw_print_ranks(report);
    lw_print_stats(report);
    lw_print_counters(report);
    lw_print_series(report);
    if (!is_of_models)
        lw_print_sampled_processes(report);
    lw_print_facts(report);
    lw_print_advice_if_empty(report);
}

static void print_view(struct lw_report *report)
{
    static const struct {
        void (*print)(struct lw_report *);
        const char *if_empty;
    } views[] = {
        [LAPWING_VIEW_DEFAULT] = {print_parts, ""},
        [LAPWING_VIEW_TREE] = {lw_print_scopes, "No scopes were recorded."},
        [LAPWING_VIEW_RANKS] = {lw_print_ranks, "No rank of a job recorded any scopes."},
        [LAPWING_VIEW_PROCESSES] = {lw_print_processes, "No processes were recorded."},
        [LAPWING_VIEW_FLAT] = {lw_print_flat, "No scopes were recorded."},
        [LAPWING_VIEW_SUMS] = {lw_print_sums, "No scopes were recorded."},
        [LAPWING_VIEW_GROUPS] = {lw_print_groups, ""},
        [LAPWING_VIEW_STATS] = {print_sets, "No samples were recorded."},
        [LAPWING_VIEW_BARRIERS] = {lw_print_barriers, "No barriers were recorded."},
        [LAPWING_VIEW_PHASES] = {lw_print_phases, "No phases were recorded."},
        [LAPWING_VIEW_BENCHMARKS] = {print_benchmarks, "No benchmarks were recorded."},
        [LAPWING_VIEW_COUNTERS] = {lw_print_counters, "No counters were recorded."},
    };
    lapwing_view view = report->asked->view;
    views[view].print(report);
    if (view == LAPWING_VIEW_BARRIERS && report->profile->omits_mpi_barriers)
        print_aside(&report->page,
                    "MPI's barriers need every rank. To see them, run lapwing report "
                    "on the whole folder, without --rank.");
    else if (!report->page.started)
        print_aside(&report->page, views[view].if_empty);
    bool is_named = report->asked->set || report->asked->stat;
    if (view != LAPWING_VIEW_DEFAULT && (!is_named || lw_profile_was_off(report->profile)))
        lw_print_warnings(report);
}

static void print_omissions(struct lw_report *report)
{
    lapwing_view view = report->asked->view;
    if (report->filtered > 0) {
        char words[96];
        snprintf(words, sizeof words, "The filters hide %s %s%s.",
                 lw_units_count(report->filtered).text,
                 view == LAPWING_VIEW_FLAT || view == LAPWING_VIEW_GROUPS ? "name" : "path",
                 lw_plural(report->filtered));
        print_aside(&report->page, words);
    }
    if (report->abridged)
        print_aside(&report->page,
                    "Some rows are folded. --view shows one table whole, and JSON has everything.");
}

static int print_report(struct lw_report *report)
{
    bool is_summary = report->asked->view == LAPWING_VIEW_DEFAULT;
    if (lw_view_compute(report->profile, report->asked, is_summary, &report->view)) {
        print_view(report);
        print_omissions(report);
    } else {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    }
    lw_view_free(&report->view);
    return lw_buffer_finish(&report->page.out);
}

int lw_render_text(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream)
{
    struct lw_report report = {.profile = profile, .asked = &options->asked};
    lw_page_init(&report.page, stream, options->width, options->color);
    return print_report(&report);
}

int lw_render_markdown(const struct lapwing_profile *profile,
                       const struct lw_render_options *options, FILE *stream)
{
    struct lw_report report = {.profile = profile, .asked = &options->asked};
    lw_page_init_markdown(&report.page, stream);
    return print_report(&report);
}
