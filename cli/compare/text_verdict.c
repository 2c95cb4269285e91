/* The top of a comparison: what the gate decided, and the changes that matter. */
#include "cli/compare/text.h"

enum {
    MOST_CHANGES = 6,
    MOST_FIRST_CALLS = 3
};

struct verdict {
    struct cli_text *text;
    const struct cli_row *told[2 * MOST_CHANGES + 2 * MOST_FIRST_CALLS + 2];
    size_t told_count;
};

static bool was_told(const struct verdict *verdict, const struct cli_row *row)
{
    for (size_t i = 0; i < verdict->told_count; i++)
        if (verdict->told[i] == row)
            return true;
    return false;
}

static void print_statuses(struct lw_page *page, const struct cli_row *row)
{
    cli_text_say(page, "cannot be compared, as the exit statuses differ:");
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_runs *runs = row->sides[side].runs;
        cli_text_say(page, side == CLI_BASE ? "the base" : "and the new one");
        if (runs->with_status > 0)
            cli_text_say(page, "failed in %.0f of %.0f runs", runs->failed, runs->with_status);
        else
            cli_text_say(page, "kept no statuses");
        lw_page_put(page, side == CLI_BASE ? "," : ".");
    }
}

static void print_figures(struct lw_page *page, const struct cli_row *row)
{
    char interval[64] = "";
    if (!row->untested)
        snprintf(interval, sizeof interval, " (%s)", cli_words_interval(row->ratio).text);
    if (row->does_less)
        cli_text_say(page, "is shorter, but for fewer calls that are each slower:");
    else
        cli_text_say(page, "is %s%s%s:", row->ratio.verdict == LW_VERDICT_SAME ? "the " : "",
                     cli_words_verdict(row), row->first_is_apart ? " after its first call" : "");
    if (row->sides[CLI_BASE].value > 0)
        cli_text_say(page, "%s%s,", cli_words_change(row->ratio.ratio).text, interval);
    cli_text_say(page, "from %s to %s%s%s.", cli_words_amount(row, row->sides[CLI_BASE].value).text,
                 cli_words_amount(row, row->sides[CLI_NEW].value).text, row->untested ? "; " : "",
                 row->untested ? row->untested->text : "");
}

/* "execute is slower: +12.0% (+8.0% to +16.1%), from 10.0 ms to 11.2 ms." */
static void print_change(struct verdict *verdict, const struct cli_row *row)
{
    struct lw_page *page = &verdict->text->page;
    const struct cli_comparison *comparison = verdict->text->comparison;
    verdict->told[verdict->told_count++] = row;
    lw_page_term(page, cli_label_of_row(comparison, row).text);
    if (row->phase != LW_NO_INDEX)
        cli_text_say(page, "(self time)");
    if (row->ends_differently && row->is_of_trial)
        print_statuses(page, row);
    else if (cli_row_is_incomparable(row))
        cli_text_say(page, "cannot be compared, as %s.", row->untested->text);
    else
        print_figures(page, row);
    double warm_peak = row->fails ? cli_peak_in_warmup(comparison, row) : NAN;
    if (warm_peak > row->sides[CLI_BASE].value * (1 + row->limit))
        cli_text_say(page, "The warm-up reached %s.", cli_words_amount(row, warm_peak).text);
    if (row->fails && row->own_limit != comparison->rules->fail_above)
        cli_text_say(page, "Its limit is %s.", lw_units_percent(row->own_limit).text);
    if (row->ratio.verdict == LW_VERDICT_SLOWER && row->allowance > fabs(row->ratio.ratio - 1) / 4)
        cli_text_say(page, "Up to %s is allowed for warm-ups, excused rows and extra runs.",
                     cli_words_change(1 + row->allowance).text);
    lw_page_end_line(page);
}

/* A few main rows go first, then the kernels, scopes and stats, which name the code, and then the
 * rest. */
static void list_changes(struct verdict *verdict, size_t count)
{
    struct cli_text *text = verdict->text;
    size_t shown = 0, others = 0;
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < count; i++) {
            const struct cli_row *row = text->chosen[i];
            int place = row->role == CLI_ROLE_MAIN && shown < MOST_CHANGES / 2           ? 0
                        : row->kind >= CLI_ROW_KERNEL && row->kind <= CLI_ROW_FIRST_CALL ? 1
                                                                                         : 2;
            if (place > pass || was_told(verdict, row))
                continue;
            others += shown == MOST_CHANGES && pass == 2;
            if (shown == MOST_CHANGES)
                continue;
            cli_text_begin_item(&text->page);
            print_change(verdict, row);
            shown++;
        }
    }
    text->abridged |= others > 0;
    cli_text_end_list(&text->page, others);
}

static bool is_failing(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->fails && !row->is_twin;
}

static struct lw_quantity limit_words(const struct cli_comparison *comparison)
{
    return cli_rules_have(comparison->rules, CLI_RULE_LIMIT)
               ? (struct lw_quantity){"the limit", 0}
               : lw_units_percent(comparison->rules->fail_above);
}

static void print_outcome(struct cli_text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    struct lw_page *page = &text->page;
    const char *rows = comparison->tested == 1 ? "row" : "rows";
    bool has_one_limit = !cli_rules_have(comparison->rules, CLI_RULE_LIMIT);
    if (page->markdown)
        lw_page_begin_heading(page);
    else
        lw_page_style(page, comparison->outcome >= CLI_FAILED ? LW_STYLE_FAILURE : LW_STYLE_STRONG);
    if (comparison->outcome == CLI_FAILED && has_one_limit)
        cli_text_say(page, "Failed: %zu of %zu %s tested %s more than %s worse.",
                     comparison->failed, comparison->tested, rows,
                     comparison->failed == 1 ? "is" : "are", limit_words(comparison).text);
    else if (comparison->outcome == CLI_FAILED)
        cli_text_say(page, "Failed: %zu of %zu %s tested %s worse than the limit.",
                     comparison->failed, comparison->tested, rows,
                     comparison->failed == 1 ? "is" : "are");
    else if (comparison->outcome == CLI_PASSED)
        cli_text_say(page, "Passed: the %zu %s judged %s shown to be no worse than %s%s.",
                     comparison->tested, rows, comparison->tested == 1 ? "is" : "are",
                     has_one_limit ? "+" : "", limit_words(comparison).text);
    else if (comparison->outcome == CLI_NONE_FOUND)
        cli_text_say(page, "No regression was found in the %zu %s tested.", comparison->tested,
                     rows);
    else
        cli_text_say(page, "Not judged: the gate could not show whether anything is worse.");
    lw_page_end_line(page);
}

static bool is_undecided(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->is_undecided && !row->is_twin;
}

static double most_harm(const struct cli_row *row)
{
    return cli_row_harm(row).high - row->allowance;
}

static bool is_tail(const struct cli_row *row)
{
    return row->kind == CLI_ROW_P99 || row->kind == CLI_ROW_FIRST_CALL;
}

/* An index into `chosen`, or `count` if there is none. */
static size_t find_widest(const struct cli_text *text, size_t count, bool of_tails)
{
    size_t widest = count;
    for (size_t i = 0; i < count; i++)
        if (is_tail(text->chosen[i]) == of_tails &&
            (widest == count || most_harm(text->chosen[i]) > most_harm(text->chosen[widest])))
            widest = i;
    return widest;
}

/* The main rows, and the widest of the others. Tails are so much wider that they count apart. */
static void print_what_could_hide(struct cli_text *text)
{
    size_t count = cli_text_choose(text, is_undecided), shown = 0;
    size_t widest = find_widest(text, count, false), widest_tail = find_widest(text, count, true);
    for (size_t i = 0; i < count; i++) {
        const struct cli_row *row = text->chosen[i];
        if (i != widest && i != widest_tail &&
            (row->role != CLI_ROLE_MAIN || shown >= MOST_CHANGES))
            continue;
        cli_text_begin_item(&text->page);
        cli_text_say(
            &text->page, "One of up to %s could hide in",
            cli_words_change(row->is_higher_better ? row->ratio.low : 1 + most_harm(row)).text);
        lw_page_term(&text->page, cli_label_of_row(text->comparison, row).text);
        lw_page_put(&text->page, ".");
        lw_page_end_line(&text->page);
        shown++;
    }
    if (count == shown)
        return;
    cli_text_begin_item(&text->page);
    cli_text_say(&text->page, "A smaller one could hide in %zu more.%s", count - shown,
                 cli_is_of_traces(text->comparison) ? "" : " More runs would tell.");
    lw_page_end_line(&text->page);
}

static void print_gate(struct verdict *verdict)
{
    struct cli_text *text = verdict->text;
    const struct cli_comparison *comparison = text->comparison;
    print_outcome(text);
    list_changes(verdict, cli_text_choose(text, is_failing));
    if (comparison->outcome == CLI_NONE_FOUND)
        print_what_could_hide(text);
    if (comparison->outcome == CLI_FAILED && comparison->obstacle_count)
        cli_text_title(&text->page, "Not judged");
    cli_text_messages(text, comparison->obstacles, comparison->obstacle_count);
    if (!comparison->failure)
        return;
    cli_text_begin_item(&text->page);
    (text->page.markdown ? lw_page_term : lw_page_words)(&text->page, comparison->failure);
    lw_page_end_line(&text->page);
}

/* The cold part of a first call may be a scope of its own, which the causes then name. */
static const struct cli_row *gain_after_cold_child(const struct cli_comparison *comparison)
{
    const struct cli_row *innermost = NULL;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (row->kind == CLI_ROW_PER_CALL && row->first_is_apart &&
            row->ratio.verdict == LW_VERDICT_FASTER)
            innermost = row;
    }
    return comparison->headline->ratio.verdict == LW_VERDICT_SLOWER ? innermost : NULL;
}

/* A cold call and the calls after it are two facts. */
static void print_first_calls(struct verdict *verdict)
{
    const struct cli_comparison *comparison = verdict->text->comparison;
    bool has_chosen = cli_rules_have(comparison->rules, CLI_RULE_BY);
    size_t shown = 0;
    for (size_t i = 0; i < comparison->row_count && shown < MOST_FIRST_CALLS; i++) {
        const struct cli_row *first = &comparison->rows[i];
        if (first->kind != CLI_ROW_FIRST_CALL || first->ratio.verdict < LW_VERDICT_FASTER)
            continue;
        const struct cli_row *pair[] = {first, &comparison->rows[first->parent]};
        if (first->role == CLI_ROLE_IGNORED || (has_chosen && !cli_row_is_gated(pair[1])))
            continue;
        shown++;
        for (size_t which = 0; which < 2; which++)
            if (!was_told(verdict, pair[which]))
                print_change(verdict, pair[which]);
    }
    const struct cli_row *gain = shown || has_chosen ? NULL : gain_after_cold_child(comparison);
    if (gain && !was_told(verdict, gain))
        print_change(verdict, gain);
}

static bool is_worse(const struct cli_comparison *comparison, const struct cli_row *row)
{
    const struct cli_row *holder = cli_row_is_of_calls(row) ? cli_row_parent(comparison, row) : row;
    return cli_row_is_gated(row) && !row->is_twin && row->kind != CLI_ROW_FIRST_CALL &&
           holder->kind != CLI_ROW_KERNEL &&
           cli_row_harm(row).low > comparison->tolerance + row->allowance;
}

void cli_text_verdict(struct cli_text *text)
{
    struct verdict verdict = {.text = text};
    const struct cli_row *headline = text->comparison->headline;
    bool has_gate = text->comparison->outcome != CLI_NO_GATE;
    if (has_gate)
        print_gate(&verdict);
    if (!headline)
        return;
    if (has_gate && !was_told(&verdict, headline))
        lw_page_end_line(&text->page);
    else if (!has_gate && text->page.markdown)
        lw_page_begin_heading(&text->page);
    else if (!has_gate)
        lw_page_style(&text->page, LW_STYLE_STRONG);
    if (!was_told(&verdict, headline))
        print_change(&verdict, headline);
    const struct cli_row *host = text->comparison->host_headline;
    if (host && !was_told(&verdict, host))
        print_change(&verdict, host);
    print_first_calls(&verdict);
    cli_text_function_lead(text);
    cli_text_kernel_changes(text);
    size_t worse = has_gate || headline->ratio.verdict == LW_VERDICT_SLOWER
                       ? 0
                       : cli_text_choose(text, is_worse);
    if (worse)
        cli_text_title(&text->page, "But these are worse");
    list_changes(&verdict, worse);
}
