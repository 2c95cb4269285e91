#include "profile/merge/token_figures.h"

#include <stdlib.h>

#define NO_ESTIMATE ((struct lw_estimate){NAN, NAN, NAN})

bool lw_candidate_add_tokens(struct lw_builder *builder, struct lw_candidate *candidate)
{
    size_t runs = candidate->runs.count;
    struct lw_tokens *tokens =
        calloc(1, sizeof *tokens + LW_TOKEN_MEASURES * runs * sizeof(double));
    builder->out_of_memory |= !tokens;
    if (!tokens)
        return false;
    double *values = (double *)(tokens + 1);
    for (size_t i = 0; i < LW_TOKEN_MEASURES * runs; i++)
        values[i] = NAN;
    for (size_t i = 0; i < LW_TOKEN_MEASURES; i++)
        tokens->figures[i] =
            (struct lw_token_figure){.each = values + i * runs, .overall = {NAN, NULL}};
    candidate->tokens = tokens;
    return true;
}

static void place_peaks(const struct lw_run_series *runs, double *each)
{
    double peak = NAN;
    for (size_t i = 0; i < runs->count; i++) {
        peak = fmax(peak, runs->peak_rss[i]);
        if (i + 1 < runs->count && runs->blocks[i + 1] == runs->blocks[i])
            continue;
        each[i] = peak;
        peak = NAN;
    }
}

static const char *reason_for(const struct lw_candidate *candidate, enum lw_token_measure measure)
{
    const struct lw_tokens *tokens = candidate->tokens;
    if (measure == LW_MEASURE_LOAD)
        return "no load was recorded";
    if (measure == LW_MEASURE_PEAK_RSS)
        return candidate->peak_rss.unknown;
    if (measure == LW_MEASURE_FIRST_TOKEN || measure == LW_MEASURE_PER_PROMPT_TOKEN)
        return tokens->prompt_tokens ? "the prompt was not timed" : "there was no prompt";
    if (tokens->new_tokens == 0)
        return "no token was generated";
    return measure == LW_MEASURE_NEXT_P99 ? "p99 needs 100 new tokens over all runs"
                                          : "the new tokens were not timed";
}

/* Room for the values of a candidate's runs, and of their partners. */
struct known {
    double *values, *partners;
    uint32_t *blocks;
};

/* Those of the first `rounds` that are known, and whose partners are. */
static struct lw_observations keep_known(const struct known *known, const double *each,
                                         const double *partners, const uint32_t *blocks,
                                         size_t rounds)
{
    size_t count = 0;
    for (size_t i = 0; i < rounds; i++) {
        if (isnan(each[i]) || isnan(partners[i]))
            continue;
        known->values[count] = each[i];
        known->partners[count] = partners[i];
        known->blocks[count++] = blocks[i];
    }
    return (struct lw_observations){known->values, count, known->blocks};
}

/* A few bad runs can set the p99 of all gaps, and yet leave that of most groups alone. So the value
 * is the one that is shown, and its distance from the groups' own counts as error. */
static struct lw_estimate centred_on(double value, struct lw_estimate of_groups)
{
    if (!isfinite(value))
        return NO_ESTIMATE;
    return (struct lw_estimate){value, hypot(of_groups.error, value - of_groups.value),
                                of_groups.freedom};
}

static bool find_overall(struct lw_observations own, enum lw_token_measure measure,
                         struct lw_token_figure *figure)
{
    double *value = &figure->overall.value;
    if (measure == LW_MEASURE_NEXT_P99) {
        struct lw_estimate of_groups = NO_ESTIMATE;
        bool ok = lw_estimate_log_time(own, &of_groups);
        struct lw_interval logs =
            lw_estimate_interval(centred_on(log(*value), of_groups), LW_ALPHA);
        figure->interval = (struct lw_interval){exp(logs.low), exp(logs.high)};
        return ok;
    }
    if (!lw_median_interval(own, LW_ALPHA, &figure->interval))
        return false;
    if (measure != LW_MEASURE_NEXT_P50)
        return lw_quantile(own.values, own.count, 0.5, value);
    if (*value < figure->interval.low)
        figure->interval.low = *value;
    if (*value > figure->interval.high)
        figure->interval.high = *value;
    return true;
}

static bool judge(const struct lw_trial *trial, struct lw_candidate *candidate,
                  enum lw_token_measure measure, const struct known *known)
{
    const struct lw_candidate *base = trial->candidates;
    struct lw_token_figure *figure = &candidate->tokens->figures[measure];
    struct lw_estimate ratio = NO_ESTIMATE;
    bool ok = true;
    if (candidate != base && base->tokens) {
        const struct lw_token_figure *first = &base->tokens->figures[measure];
        struct lw_observations theirs =
            keep_known(known, first->each, figure->each, base->runs.blocks, candidate->pairs);
        struct lw_observations ours = {known->partners, theirs.count, NULL};
        figure->pairs = theirs.count;
        ok = lw_estimate_paired_ratio(theirs, ours, &ratio);
        if (measure == LW_MEASURE_NEXT_P99)
            ratio = centred_on(log(figure->overall.value / first->overall.value), ratio);
    }
    figure->ratio = lw_ratio_judge(ratio, candidate->pairs, trial->tolerance,
                                   lw_alpha_among(trial->candidate_count));
    return ok;
}

void lw_finish_token_figures(struct lw_builder *builder, const struct lw_trial *trial,
                             struct lw_candidate *candidate)
{
    const struct lw_run_series *runs = &candidate->runs;
    struct known known = {malloc((runs->count + 1) * sizeof *known.values),
                          malloc((runs->count + 1) * sizeof *known.partners),
                          malloc((runs->count + 1) * sizeof *known.blocks)};
    bool ok = known.values && known.partners && known.blocks;
    place_peaks(runs, candidate->tokens->figures[LW_MEASURE_PEAK_RSS].each);
    for (enum lw_token_measure measure = 0; ok && measure < LW_TOKEN_MEASURES; measure++) {
        struct lw_token_figure *figure = &candidate->tokens->figures[measure];
        ok = find_overall(keep_known(&known, figure->each, figure->each, runs->blocks, runs->count),
                          measure, figure) &&
             judge(trial, candidate, measure, &known);
        if (isnan(figure->overall.value))
            figure->overall.unknown = reason_for(candidate, measure);
    }
    builder->out_of_memory |= !ok;
    free(known.values);
    free(known.partners);
    free(known.blocks);
}
