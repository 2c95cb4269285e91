#include "render/data/fields.h"

#include "render/data/reasons.h"

#include <math.h>

const char *const lw_measure_keys[LW_TOKEN_MEASURES] = {
    [LW_MEASURE_LOAD] = "load",
    [LW_MEASURE_PEAK_RSS] = "peak_rss",
    [LW_MEASURE_FIRST_TOKEN] = "first_token",
    [LW_MEASURE_NEXT_P50] = "next_p50",
    [LW_MEASURE_NEXT_P99] = "next_p99",
    [LW_MEASURE_PER_PROMPT_TOKEN] = "per_prompt_token",
    [LW_MEASURE_PER_NEW_TOKEN] = "per_new_token"};

static void add_time(struct lw_fields *fields, const char *key, struct lw_figure ns)
{
    lw_fields_number(fields, LW_FIELD_ROUNDED, key, ns.value, ns.unknown);
}

static void add_rate(struct lw_fields *fields, const char *key, struct lw_figure ns)
{
    lw_fields_number(fields, LW_FIELD_REAL, key, round(1e15 / ns.value) / 1e6,
                     ns.unknown ? ns.unknown : "the tokens took no time");
}

void lw_fields_of_tokens(struct lw_fields *fields, const struct lw_tokens *tokens)
{
    const struct lw_token_figure *figures = tokens->figures;
    lw_fields_count(fields, "prompt_tokens", tokens->prompt_tokens);
    lw_fields_count(fields, "new_tokens", tokens->new_tokens);
    lw_fields_count(fields, "context_depth", tokens->depth);
    add_time(fields, "first_p50_ns", figures[LW_MEASURE_FIRST_TOKEN].overall);
    add_time(fields, "next_p50_ns", figures[LW_MEASURE_NEXT_P50].overall);
    add_time(fields, "next_p99_ns", figures[LW_MEASURE_NEXT_P99].overall);
    add_rate(fields, "prompt_per_second", figures[LW_MEASURE_PER_PROMPT_TOKEN].overall);
    add_rate(fields, "new_per_second", figures[LW_MEASURE_PER_NEW_TOKEN].overall);
}

static const char *why_no_interval(enum lw_token_measure measure)
{
    if (measure == LW_MEASURE_LOAD || measure == LW_MEASURE_PEAK_RSS)
        return "too few worker processes ran";
    return measure == LW_MEASURE_NEXT_P99 ? LW_P99_INTERVAL_REASON : NULL;
}

void lw_fields_of_measure(struct lw_fields *fields, const struct lw_tokens *tokens,
                          enum lw_token_measure measure)
{
    const struct lw_token_figure *figure = &tokens->figures[measure];
    const char *reason =
        figure->overall.unknown ? figure->overall.unknown : why_no_interval(measure);
    reason = reason ? reason : LW_MEDIAN_INTERVAL_REASON;
    lw_fields_number(fields, LW_FIELD_REAL, "value", figure->overall.value, reason);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "low", figure->interval.low, reason);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "high", figure->interval.high, reason);
}

void lw_fields_of_measure_ratio(struct lw_fields *fields, const struct lw_tokens *tokens,
                                enum lw_token_measure measure)
{
    const struct lw_ratio *ratio = &tokens->figures[measure].ratio;
    const char *reason =
        isnan(ratio->ratio) ? "no round has the figure for both" : why_no_interval(measure);
    reason = reason ? reason : LW_RATIO_INTERVAL_REASON;
    lw_fields_text(fields, "verdict", lw_measure_verdict(measure, ratio->verdict));
    lw_fields_number(fields, LW_FIELD_REAL, "ratio", round(ratio->ratio * 1e9) / 1e9, reason);
    lw_fields_number(fields, LW_FIELD_REAL, "low", round(ratio->low * 1e9) / 1e9, reason);
    lw_fields_number(fields, LW_FIELD_REAL, "high", round(ratio->high * 1e9) / 1e9, reason);
    lw_fields_count(fields, "pairs", tokens->figures[measure].pairs);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "runs_needed", ratio->runs_needed,
                     ratio->verdict == LW_VERDICT_INCONCLUSIVE ? reason : NULL);
}

void lw_fields_of_predictions(struct lw_fields *fields, const struct lw_predictions *predictions)
{
    const struct {
        const char *key;
        enum lw_field_type type;
        double value;
    } figures[] = {{"positions", LW_FIELD_ROUNDED, predictions->positions},
                   {"agreeing", LW_FIELD_ROUNDED, predictions->agreeing},
                   {"top1_agreement", LW_FIELD_REAL, lw_predictions_agreement(predictions)},
                   {"mean_kl", LW_FIELD_REAL, predictions->mean_divergence},
                   {"median_kl", LW_FIELD_REAL, predictions->median_divergence},
                   {"max_kl", LW_FIELD_REAL, predictions->largest_divergence}};
    const char *unknown = predictions->unknown;
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        lw_fields_number(fields, figures[i].type, figures[i].key, unknown ? NAN : figures[i].value,
                         unknown ? unknown : LW_DIVERGENCE_REASON);
}
