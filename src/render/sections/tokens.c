/* The tables of language models: each figure with its verdict, and how their predictions differ. */
#include "render/data/reasons.h"
#include "render/sections/sections.h"

#include <math.h>

enum {
    MOST_TRIALS = 3,
    MOST_CANDIDATES = 20,
    MOST_PREDICTIONS = 8,
    NAME_ROOM = 14 /* What the seven columns leave of 80. */
};

static struct lw_quantity word(const char *text)
{
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%s", text);
    return quantity;
}

static struct lw_quantity show(enum lw_token_measure measure, double cost)
{
    if (measure == LW_MEASURE_PEAK_RSS)
        return lw_units_bytes(cost);
    return lw_measure_is_rate(measure) ? lw_units_value(1e9 / cost) : lw_units_time(cost);
}

static struct lw_quantity from_to(struct lw_quantity low, struct lw_quantity high)
{
    struct lw_quantity both = {0};
    snprintf(both.text, sizeof both.text, "%.13s to %.13s", low.text, high.text);
    return both;
}

static bool has_stage_of(const struct lw_tokens *tokens, enum lw_token_measure measure)
{
    if (measure == LW_MEASURE_LOAD || measure == LW_MEASURE_PEAK_RSS)
        return true;
    return measure == LW_MEASURE_FIRST_TOKEN || measure == LW_MEASURE_PER_PROMPT_TOKEN
               ? tokens->prompt_tokens
               : tokens->new_tokens;
}

static struct lw_cell value_cell(const struct lw_tokens *tokens, enum lw_token_measure measure)
{
    struct lw_figure figure = tokens->figures[measure].overall;
    if (!has_stage_of(tokens, measure))
        return (struct lw_cell){0};
    return lw_cell_of(show(measure, figure.value), figure.unknown);
}

enum {
    BASE,
    VALUE,
    CHANGE,
    INTERVAL,
    VERDICT,
    LIST_COLUMNS
};

static void fill_interval(struct lw_cell *cell, const struct lw_tokens *tokens,
                          enum lw_token_measure measure)
{
    struct lw_interval costs = tokens->figures[measure].interval;
    bool is_rate = lw_measure_is_rate(measure);
    if (!isnan(costs.low))
        cell->figure = from_to(show(measure, is_rate ? costs.high : costs.low),
                               show(measure, is_rate ? costs.low : costs.high));
}

/* The change is that of the figure in the row, so a faster rate has risen. */
static void fill_ratio(struct lw_cell *cells, const struct lw_tokens *tokens,
                       enum lw_token_measure measure)
{
    struct lw_ratio ratio = tokens->figures[measure].ratio;
    if (isnan(ratio.ratio))
        return;
    if (lw_measure_is_rate(measure))
        ratio =
            (struct lw_ratio){ratio.verdict, 1 / ratio.ratio, 1 / ratio.high, 1 / ratio.low, NAN};
    bool as_factor = lw_units_wants_factor(ratio.ratio);
    cells[CHANGE].figure = lw_units_change(ratio.ratio, as_factor);
    if (!isnan(ratio.low))
        cells[INTERVAL].figure =
            from_to(lw_units_change(ratio.low, as_factor), lw_units_change(ratio.high, as_factor));
    else if (measure == LW_MEASURE_NEXT_P99)
        cells[INTERVAL] = lw_cell_of(lw_units_value(NAN), LW_P99_INTERVAL_REASON);
    cells[VERDICT].figure = word(lw_measure_verdict(measure, ratio.verdict));
}

/* For one candidate or two: a row for each figure. */
static void print_list(struct lw_page *page, const struct lw_trial *trial)
{
    static const struct lw_column columns[LIST_COLUMNS] = {[BASE] = {"base", 2, false},
                                                           [VALUE] = {"value", 5, false},
                                                           [CHANGE] = {"change", 3, false},
                                                           [INTERVAL] = {"interval", 1, false},
                                                           [VERDICT] = {"verdict", 4, false}};
    static const char *const names[LW_TOKEN_MEASURES] = {"load",
                                                         "peak RSS",
                                                         "first token",
                                                         "between tokens, p50",
                                                         "between tokens, p99",
                                                         "prompt tokens/s",
                                                         "new tokens/s"};
    const struct lw_candidate *base = trial->candidates, *last = base + trial->candidate_count - 1;
    struct lw_table table;
    if (!lw_table_begin(&table, page, columns, LIST_COLUMNS, LW_TOKEN_MEASURES + 2))
        return;
    table.name_room = (int)strlen(names[LW_MEASURE_NEXT_P50]);
    lw_table_add_named_heading(&table, "", last->name);
    for (enum lw_token_measure measure = 0; measure < LW_TOKEN_MEASURES; measure++) {
        if (!has_stage_of(base->tokens, measure) && !has_stage_of(last->tokens, measure))
            continue;
        struct lw_cell *cells = lw_table_add_row(&table, names[measure])->cells;
        cells[VALUE] = value_cell(last->tokens, measure);
        if (last == base) {
            fill_interval(&cells[INTERVAL], base->tokens, measure);
        } else {
            cells[BASE] = value_cell(base->tokens, measure);
            fill_ratio(cells, last->tokens, measure);
        }
    }
    lw_table_end(&table);
}

static void add_verdicts(struct lw_table *table, const struct lw_tokens *tokens)
{
    struct lw_row *row = lw_table_add_row(table, "verdict");
    lw_row_set_branch(row, true);
    row->style = LW_STYLE_FAINT;
    for (enum lw_token_measure measure = 0; measure < LW_TOKEN_MEASURES; measure++) {
        struct lw_ratio ratio = tokens->figures[measure].ratio;
        if (!isnan(ratio.ratio))
            row->cells[measure].figure = word(ratio.verdict == LW_VERDICT_INCONCLUSIVE
                                                  ? "unclear"
                                                  : lw_measure_verdict(measure, ratio.verdict));
    }
}

/* For more: a column for each figure. */
static void print_grid(struct lw_report *report, const struct lw_trial *trial)
{
    static const struct lw_column columns[LW_TOKEN_MEASURES] = {
        {"load", 1, false}, {"peak RSS", 2, false}, {"first", 6, false}, {"p50", 4, false},
        {"p99", 3, false},  {"prompt/s", 5, false}, {"new/s", 7, false}};
    size_t count = trial->candidate_count, shown = lw_report_shown(report, count, MOST_CANDIDATES);
    struct lw_table table;
    if (!lw_table_begin(&table, &report->page, columns, LW_TOKEN_MEASURES, 2 * shown + 2))
        return;
    table.name_room = NAME_ROOM;
    lw_table_add_heading(&table, "Tokens");
    for (size_t i = 0; i < shown; i++) {
        const struct lw_candidate *candidate = &trial->candidates[i];
        struct lw_cell *cells = lw_table_add_row(&table, candidate->name)->cells;
        for (enum lw_token_measure measure = 0; measure < LW_TOKEN_MEASURES; measure++)
            cells[measure] = value_cell(candidate->tokens, measure);
        if (i > 0)
            add_verdicts(&table, candidate->tokens);
    }
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}

static void put_workload(struct lw_page *page, const struct lw_tokens *tokens)
{
    lw_page_words(page, "reads");
    lw_page_termf(page, "%s prompt token%s", lw_units_count(tokens->prompt_tokens).text,
                  lw_plural(tokens->prompt_tokens));
    lw_page_words(page, "and makes");
    lw_page_termf(page, "%s new", lw_units_count(tokens->new_tokens).text);
    lw_page_words(page, tokens->new_tokens == 1 ? "one" : "ones");
    if (tokens->depth) {
        lw_page_put(page, ",");
        lw_page_termf(page, "after %s", lw_units_count(tokens->depth).text);
        lw_page_words(page, "in the cache");
    }
    lw_page_put(page, ".");
}

static void print_key(struct lw_page *page, const struct lw_trial *trial)
{
    const struct lw_tokens *base = trial->candidates->tokens;
    bool is_alike = true, prompts_differ = false;
    for (size_t i = 1; i < trial->candidate_count; i++) {
        const struct lw_tokens *tokens = trial->candidates[i].tokens;
        is_alike &= lw_tokens_are_as_many(tokens, base) && tokens->depth == base->depth;
        prompts_differ |= tokens->prompt_tokens != base->prompt_tokens;
    }
    lw_page_style(page, LW_STYLE_FAINT);
    if (trial->candidate_count > 1) {
        lw_page_words(page, "The base is");
        lw_page_term(page, lw_page_nonempty(trial->candidates->name));
        lw_page_put(page, ".");
    }
    lw_page_words(page, is_alike ? "Each run" : "Each of its runs");
    put_workload(page, base);
    if (prompts_differ)
        lw_page_words(page, "The prompts differ in length, so compare their rates, or the first "
                            "token if two tokenizers read the same text.");
    if (trial->candidate_count > 2)
        lw_page_words(page, "First is the time to the first token, p50 and p99 are those between "
                            "tokens, and the rates are in tokens.");
    lw_page_end_line(page);
}

enum {
    POSITIONS,
    AGREEMENT,
    MEAN,
    MEDIAN,
    LARGEST,
    PREDICTION_COLUMNS
};

static void add_predictions(struct lw_table *table, const struct lw_predictions *predictions)
{
    struct lw_cell *cells = lw_table_add_row(table, predictions->candidate)->cells;
    if (predictions->unknown) {
        cells[AGREEMENT] = lw_cell_of(lw_units_value(NAN), predictions->unknown);
        return;
    }
    cells[POSITIONS].figure = lw_units_count(predictions->positions);
    cells[AGREEMENT].figure = lw_units_share(lw_predictions_agreement(predictions));
    cells[MEAN] = lw_cell_of(lw_units_value(predictions->mean_divergence), LW_DIVERGENCE_REASON);
    cells[MEDIAN] =
        lw_cell_of(lw_units_value(predictions->median_divergence), LW_DIVERGENCE_REASON);
    cells[LARGEST] =
        lw_cell_of(lw_units_value(predictions->largest_divergence), LW_DIVERGENCE_REASON);
}

static void print_predictions(struct lw_report *report)
{
    static const struct lw_column columns[PREDICTION_COLUMNS] = {
        [POSITIONS] = {"positions", 1, false},
        [AGREEMENT] = {"same top-1", 5, false},
        [MEAN] = {"mean KL", 4, false},
        [MEDIAN] = {"median KL", 2, false},
        [LARGEST] = {"max KL", 3, false}};
    size_t count = report->profile->prediction_count,
           shown = lw_report_shown(report, count, MOST_PREDICTIONS);
    struct lw_table table;
    if (count == 0 ||
        !lw_table_begin(&table, &report->page, columns, PREDICTION_COLUMNS, shown + 2))
        return;
    lw_table_add_heading(&table, "Predictions");
    for (size_t i = 0; i < shown; i++)
        add_predictions(&table, &report->profile->predictions[i]);
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}

/* Of many benchmarks, the latest. */
void lw_print_tokens(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    size_t left = 0;
    for (size_t i = 0; i < profile->trial_count; i++)
        left += lw_trial_has_tokens(&profile->trials[i]);
    size_t shown = lw_report_shown(report, left, MOST_TRIALS + 1);
    for (const struct lw_trial *trial = profile->trials; left; trial++) {
        if (!lw_trial_has_tokens(trial) || left-- > shown)
            continue;
        if (trial->candidate_count > 2)
            print_grid(report, trial);
        else
            print_list(&report->page, trial);
        print_key(&report->page, trial);
    }
    print_predictions(report);
}
