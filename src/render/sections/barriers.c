/* Barriers: a table for each set, their open rounds, and who keeps the others waiting. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"

#include <inttypes.h>

enum {
    MOST_ROWS = 20,
    MOST_DETAILS = 4,
    MOST_AWAITED = 8,
    MOST_IN_HEADLINE = 2
};

enum {
    SIZE,
    ROUNDS,
    INCOMPLETE,
    IGNORED,
    GAPS,
    SPREAD = GAPS + LW_GAPS,
    LEAST,
    GREATEST,
    STRAGGLER,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [SIZE] = {"size", 5, false},
    [ROUNDS] = {"rounds", 11, false},
    [INCOMPLETE] = {"incomplete", 10, false},
    [IGNORED] = {"ignored", 7, false},
    [GAPS + LW_GAP_FIRST] = {"first", 9, false},
    [GAPS + LW_GAP_SECOND] = {"second", 1, false},
    [GAPS + LW_GAP_MIDDLE] = {"middle", 3, false},
    [GAPS + LW_GAP_SECOND_TO_LAST] = {"2nd last", 6, false},
    [SPREAD] = {"spread", 8, false},
    [LEAST] = {"least", 2, false},
    [GREATEST] = {"greatest", 4, false},
    [STRAGGLER] = {"straggler", 12, false},
};

static const char *noun(const struct lw_barrier *barrier)
{
    return barrier->of_ranks ? "rank" : "participant";
}

static bool needs_pid(const struct lw_report *report, const struct lw_barrier *barrier)
{
    return barrier->pid >= 0 && report->profile->process_count > 1;
}

static void put_name(struct lw_report *report, const struct lw_barrier *barrier)
{
    lw_page_term(&report->page, barrier->name);
    if (*barrier->set) {
        lw_page_words(&report->page, "in");
        lw_page_term(&report->page, barrier->set);
    }
    if (needs_pid(report, barrier))
        lw_page_termf(&report->page, "(pid %" PRId64 ")", barrier->pid);
}

static void put_evidence(struct lw_page *page, const struct lw_barrier *barrier)
{
    const struct lw_barrier_participant *suspect = &barrier->participants[barrier->suspect];
    lw_page_words(page, "it was last in");
    lw_page_termf(page, "%s of %s rounds,", lw_units_count(suspect->times_last).text,
                  lw_units_count(barrier->rounds).text);
    lw_page_words(page, "and kept the others waiting for");
    lw_page_term(page, lw_units_share(lw_barrier_share(barrier, suspect)).text);
    lw_page_words(page, "of the time");
}

static void put_loss(struct lw_report *report, const struct lw_barrier_loss *loss)
{
    struct lw_page *page = &report->page;
    lw_page_put(page, ".");
    lw_page_words(page, "It spent");
    lw_page_term(page, lw_units_time(loss->ns).text);
    lw_page_words(page, "more than the others");
    lw_page_words(page, loss->scope == LW_NO_INDEX ? "outside every scope" : "in");
    lw_print_path(report, loss->scope);
}

bool lw_print_straggler(struct lw_report *report)
{
    const struct lw_barrier *worst = NULL;
    for (size_t i = 0; i < report->profile->barrier_count; i++) {
        const struct lw_barrier *barrier = &report->profile->barriers[i];
        const struct lw_barrier_participant *straggler = lw_barrier_straggler(barrier);
        if (straggler &&
            (!worst || straggler->waiting_ns > lw_barrier_straggler(worst)->waiting_ns))
            worst = barrier;
    }
    if (!worst)
        return false;
    lw_page_termf(&report->page, "%s %" PRId64, worst->of_ranks ? "Rank" : "Participant",
                  lw_barrier_straggler(worst)->id);
    lw_page_words(&report->page, "is the straggler at");
    put_name(report, worst);
    lw_page_put(&report->page, ":");
    put_evidence(&report->page, worst);
    if (worst->loss.ns > 0)
        put_loss(report, &worst->loss);
    return true;
}

static void put_awaited(struct lw_page *page, const struct lw_barrier *barrier)
{
    size_t count = barrier->awaited_count, shown = count > MOST_AWAITED ? MOST_AWAITED : count;
    lw_page_termf(page, "%s%s", noun(barrier), lw_plural(count));
    for (size_t i = 0; i < shown; i++)
        lw_page_termf(page, "%" PRId64 "%s", barrier->awaited[i], i + 1 < shown ? "," : "");
    if (shown < count)
        lw_page_termf(page, "and %s more", lw_units_count(count - shown).text);
}

void lw_print_awaited_ranks(struct lw_report *report)
{
    size_t printed = 0;
    for (size_t i = 0; i < report->profile->barrier_count && printed < MOST_IN_HEADLINE; i++) {
        const struct lw_barrier *barrier = &report->profile->barriers[i];
        if (!barrier->of_ranks || !barrier->awaited_count)
            continue;
        lw_page_put(&report->page, printed ? "," : ".");
        if (printed++)
            lw_page_words(&report->page, "and");
        put_name(report, barrier);
        lw_page_words(&report->page, "was waiting for");
        put_awaited(&report->page, barrier);
    }
}

static struct lw_cell time_cell(double ns)
{
    return lw_cell_of(lw_units_time(ns), LW_NO_ROUNDS_REASON);
}

static void fill_straggler(struct lw_cell *cell, const struct lw_barrier *barrier)
{
    const struct lw_barrier_participant *straggler = lw_barrier_straggler(barrier);
    if (straggler)
        snprintf(cell->figure.text, sizeof cell->figure.text, "%s %" PRId64,
                 barrier->of_ranks ? "rank" : "id", straggler->id);
    else if (barrier->verdict == LW_STRAGGLER_TOO_FEW_ROUNDS)
        *cell = (struct lw_cell){.mark = "?", .note = LW_FEW_ROUNDS_REASON};
    else
        cell->figure = (struct lw_quantity){.text = "none"};
}

static void add_barrier(struct lw_report *report, struct lw_table *table,
                        const struct lw_barrier *barrier)
{
    char pid[32];
    snprintf(pid, sizeof pid, "pid %" PRId64, barrier->pid);
    struct lw_cell *cells =
        lw_table_add_candidate_row(table, barrier->name, needs_pid(report, barrier) ? pid : NULL)
            ->cells;
    const struct lw_barrier_faults *faults = &barrier->faults;
    uint64_t incomplete = faults->incomplete_rounds + barrier->open_rounds;
    uint64_t ignored = faults->late_reports + faults->repeated_reports + faults->bad_reports;
    cells[SIZE].figure = lw_units_count(barrier->participant_count);
    cells[ROUNDS].figure = lw_units_count(barrier->rounds);
    if (incomplete)
        cells[INCOMPLETE].figure = lw_units_count(incomplete);
    if (ignored)
        cells[IGNORED].figure = lw_units_count(ignored);
    if (barrier->kind == LW_BARRIER_OF_ARRIVALS) {
        for (size_t i = 0; i < LW_GAPS; i++)
            cells[GAPS + i] = time_cell(barrier->gaps[i].mean_ns);
    } else {
        cells[SPREAD] = time_cell(barrier->gaps[LW_GAP_FIRST].mean_ns);
        cells[LEAST] = time_cell(barrier->gaps[LW_GAP_FIRST].min_ns);
        cells[GREATEST] = time_cell(barrier->gaps[LW_GAP_FIRST].max_ns);
    }
    fill_straggler(&cells[STRAGGLER], barrier);
}

static void print_legend(struct lw_page *page, const char *words)
{
    lw_page_style(page, LW_STYLE_FAINT);
    page->indent = 2;
    lw_page_words(page, words);
    lw_page_end_line(page);
}

static bool is_row(const struct lw_report *report, const struct lw_barrier *barrier,
                   enum lw_barrier_kind kind)
{
    return barrier->kind == kind && lw_view_has_barrier(report->asked, barrier);
}

/* Each kind has a table of its own, since the columns of both would not fit a page. */
static void print_table(struct lw_report *report, enum lw_barrier_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < report->profile->barrier_count; i++)
        count += is_row(report, &report->profile->barriers[i], kind);
    size_t shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, SIZE_MAX))
        return;
    const char *set = NULL;
    bool has_gaps = false;
    size_t left = shown;
    for (const struct lw_barrier *barrier = report->profile->barriers; left > 0; barrier++) {
        if (!is_row(report, barrier, kind))
            continue;
        if (!set || strcmp(set, barrier->set) != 0)
            lw_table_add_named_heading(&table, *barrier->set ? "Barriers in " : "",
                                       *barrier->set ? barrier->set : "Barriers");
        set = barrier->set;
        add_barrier(report, &table, barrier);
        has_gaps |= kind == LW_BARRIER_OF_ARRIVALS && barrier->rounds;
        left--;
    }
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
    if (has_gaps)
        print_legend(&report->page, "A gap is the mean time from that arrival to the last.");
}

static void print_open_rounds(struct lw_report *report, const struct lw_barrier *barrier)
{
    struct lw_page *page = &report->page;
    page->indent = 2;
    if (barrier->open_rounds == 1)
        lw_page_words(page, "The open round of");
    else
        lw_page_termf(page, "The oldest of %s open rounds of",
                      lw_units_count(barrier->open_rounds).text);
    put_name(report, barrier);
    lw_page_words(page, "has no report from");
    put_awaited(page, barrier);
    lw_page_put(page, ".");
    lw_page_end_line(page);
}

static void print_verdict(struct lw_page *page, const struct lw_barrier *barrier)
{
    int64_t suspect = barrier->participants[barrier->suspect].id;
    page->indent = 2;
    switch (barrier->verdict) {
    case LW_STRAGGLER_TOO_FEW_ROUNDS:
        lw_page_words(page, "nobody is named: " LW_FEW_ROUNDS_REASON ".");
        break;
    case LW_STRAGGLER_CHANCE:
        lw_page_words(page, "nobody is named: chance can explain these differences.");
        break;
    case LW_STRAGGLER_TOO_SMALL:
        lw_page_words(page, "nobody is named:");
        lw_page_termf(page, "%s %" PRId64, noun(barrier), suspect);
        lw_page_words(page, "is later than chance explains, but that costs under");
        lw_page_term(page, lw_units_percent(LW_STRAGGLER_LEAST_SHARE).text);
        lw_page_words(page, "of the time.");
        break;
    case LW_STRAGGLER_NAMED:
        lw_page_words(page, "chance does not explain how late");
        lw_page_termf(page, "%s %" PRId64, noun(barrier), suspect);
        if (barrier->late > 1)
            lw_page_termf(page, "and %s other%s", lw_units_count(barrier->late - 1).text,
                          lw_plural(barrier->late - 1));
        lw_page_words(page, barrier->late > 1 ? "are." : "is.");
        break;
    }
    lw_page_end_line(page);
}

static void add_participant(struct lw_table *table, const struct lw_barrier *barrier,
                            const struct lw_barrier_participant *participant)
{
    struct lw_row *row = lw_table_add_row(table, NULL);
    snprintf(row->label, sizeof row->label, "%s %" PRId64, noun(barrier), participant->id);
    if (participant == lw_barrier_straggler(barrier))
        row->style = LW_STYLE_WARNING;
    double share = lw_barrier_share(barrier, participant);
    row->cells[0].figure = lw_units_count(participant->times_last);
    row->cells[1].figure = lw_units_time(participant->waiting_ns);
    row->cells[2].figure = lw_units_share(share);
    row->cells[3].fraction = share;
}

static size_t count_ever_last(const struct lw_barrier *barrier)
{
    size_t count = 0;
    while (count < barrier->participant_count && barrier->participants[count].times_last)
        count++;
    return count;
}

/* Those who were never last have no figures to show, unless a number of rows was asked for. */
static void print_worst(struct lw_report *report, const struct lw_barrier *barrier)
{
    static const struct lw_column worst_columns[] = {
        {"times last", 3, false}, {"waiting caused", 4, false}, {"share", 2, false}, {"", 1, true}};
    size_t shown = lw_view_participants(report->asked, barrier, LW_WORST_BY_DEFAULT);
    size_t listed = report->asked->worst ? barrier->participant_count : count_ever_last(barrier);
    listed = listed ? listed : barrier->participant_count;
    shown = shown < listed ? shown : listed;
    struct lw_table table;
    if (!lw_table_begin(&table, &report->page, worst_columns, 4, shown + 3))
        return;
    lw_table_add_named_heading(&table, "Waiting at ", barrier->name);
    for (size_t i = 0; i < shown; i++)
        add_participant(&table, barrier, &barrier->participants[i]);
    /* Single long stalls can put others above a steady straggler. */
    bool is_below = lw_barrier_straggler(barrier) && barrier->suspect >= shown;
    if (is_below)
        add_participant(&table, barrier, lw_barrier_straggler(barrier));
    if (shown + is_below < listed)
        lw_table_add_more(&table, listed - shown - is_below);
    lw_table_end(&table);
    if (listed < barrier->participant_count)
        print_legend(&report->page, barrier->of_ranks ? "No other rank was ever last."
                                                      : "No other participant was ever last.");
    lw_page_words(&report->page, "At");
    put_name(report, barrier);
    lw_page_put(&report->page, ",");
    print_verdict(&report->page, barrier);
}

static bool has_open_round(const struct lw_report *report, const struct lw_barrier *barrier)
{
    return lw_view_has_barrier(report->asked, barrier) && barrier->awaited_count;
}

static bool has_worst(const struct lw_report *report, const struct lw_barrier *barrier)
{
    bool is_forced = report->asked->worst || report->asked->view == LAPWING_VIEW_BARRIERS;
    return lw_view_has_barrier(report->asked, barrier) && barrier->rounds &&
           (is_forced || lw_barrier_straggler(barrier));
}

static void print_details(struct lw_report *report,
                          bool (*wanted)(const struct lw_report *, const struct lw_barrier *),
                          void (*print)(struct lw_report *, const struct lw_barrier *))
{
    const struct lapwing_profile *profile = report->profile;
    size_t count = 0;
    for (size_t i = 0; i < profile->barrier_count; i++)
        count += wanted(report, &profile->barriers[i]);
    size_t left = report->asked->worst ? count : lw_report_listed(report, count, MOST_DETAILS);
    for (const struct lw_barrier *barrier = profile->barriers; left > 0; barrier++) {
        if (wanted(report, barrier)) {
            print(report, barrier);
            left--;
        }
    }
}

void lw_print_barriers(struct lw_report *report)
{
    print_table(report, LW_BARRIER_OF_DURATIONS);
    print_table(report, LW_BARRIER_OF_ARRIVALS);
    print_details(report, has_open_round, print_open_rounds);
    print_details(report, has_worst, print_worst);
}
