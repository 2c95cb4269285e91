/* A language model's figures in one benchmark. trial.h includes this. */
#ifndef LW_PROFILE_TOKENS_H
#define LW_PROFILE_TOKENS_H

#include "profile/figure.h"
#include "stats/distribution.h"
#include "stats/verdict.h"

/* Each is a cost, so less is better. A rate is 1e9 over a time per token. */
enum lw_token_measure {
    LW_MEASURE_LOAD,
    LW_MEASURE_PEAK_RSS,
    LW_MEASURE_FIRST_TOKEN,
    LW_MEASURE_NEXT_P50,
    LW_MEASURE_NEXT_P99,
    LW_MEASURE_PER_PROMPT_TOKEN,
    LW_MEASURE_PER_NEW_TOKEN,
    LW_TOKEN_MEASURES
};

struct lw_token_figure {
    /* One for each of the candidate's runs, or NaN. A value that covers several runs stands at the
     * last of them: a worker's load and peak, and a p99 over `runs_per_p99`. */
    double *each;
    /* The two percentiles are those of all the gaps together. The rest are medians of `each`. */
    struct lw_figure overall;
    struct lw_interval interval;
    struct lw_ratio ratio; /* To the first candidate, for each later one. */
    size_t pairs;          /* The values of `each` behind that. */
};

struct lw_tokens {
    uint32_t prompt_tokens, new_tokens, depth; /* In each run. */
    uint32_t runs_per_p99; /* As many as give every candidate of the benchmark enough gaps. */
    uint64_t gap_count;
    struct lw_distribution gaps; /* The times between tokens, over all runs. */
    struct lw_token_figure figures[LW_TOKEN_MEASURES];
};

static inline bool lw_measure_is_rate(enum lw_token_measure measure)
{
    return measure == LW_MEASURE_PER_PROMPT_TOKEN || measure == LW_MEASURE_PER_NEW_TOKEN;
}

/* As lw_verdict_name, but memory is "smaller" or "larger". */
static inline const char *lw_measure_verdict(enum lw_token_measure measure, enum lw_verdict verdict)
{
    if (measure != LW_MEASURE_PEAK_RSS || verdict == LW_VERDICT_SAME ||
        verdict == LW_VERDICT_INCONCLUSIVE)
        return lw_verdict_name(verdict);
    return verdict == LW_VERDICT_FASTER ? "smaller" : "larger";
}

/* Whether whole runs of the two can be compared. */
static inline bool lw_tokens_are_as_many(const struct lw_tokens *a, const struct lw_tokens *b)
{
    return a->prompt_tokens == b->prompt_tokens && a->new_tokens == b->new_tokens;
}

#endif
