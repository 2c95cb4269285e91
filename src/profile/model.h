/* What the latest benchmark of models found beyond their times. profile.h includes this. */
#ifndef LW_PROFILE_MODEL_H
#define LW_PROFILE_MODEL_H

#include <stddef.h>
#include <stdint.h>

/* In one run. A type that only the other of the two has gets no calls and no time. */
struct lw_operator {
    const char *type;
    double calls, time_ns;
    double base_calls, base_ns; /* The first candidate's. 0 unless the pass has a base. */
};

/* What a pass covers: whole runs, or one part of a language model's. */
enum lw_pass_stage {
    LW_PASS_WHOLE,
    LW_PASS_PROMPT,
    LW_PASS_GENERATION,
    LW_PASS_STAGES
};

/* Null for whole runs. */
static inline const char *lw_pass_stage_name(enum lw_pass_stage stage)
{
    return stage == LW_PASS_PROMPT ? "prompt" : stage == LW_PASS_GENERATION ? "generation" : NULL;
}

struct lw_operator_pass {
    const char *candidate;
    /* The first candidate. Null for that one, and where its runtime or `tokens` is another. */
    const char *base;
    enum lw_pass_stage stage;
    uint32_t tokens; /* That the stage reads or makes in a run. */
    int64_t wall_ns;
    uint32_t runs;
    double profiled_ns, plain_ns;  /* The fastest run with the profiler on, and off, or NaN. */
    struct lw_operator *operators; /* Largest first: by change with a base, or else by time. */
    size_t operator_count;
};

static inline double lw_operator_change(const struct lw_operator *type)
{
    return type->time_ns - type->base_ns;
}

/* "added", "removed", or null for a type that both have. */
static inline const char *lw_operator_presence(const struct lw_operator_pass *pass,
                                               const struct lw_operator *type)
{
    if (!pass->base || (type->calls > 0) == (type->base_calls > 0))
        return NULL;
    return type->calls > 0 ? "added" : "removed";
}

/* One output of a later candidate, against the first's. */
struct lw_output {
    const char *candidate, *name;
    const char *unknown; /* Null, or why they were not compared: then no figure is known. */
    int64_t wall_ns;
    uint64_t elements, different, nonfinite;
    double largest, mean, base_mean; /* Over the pairs of finite elements. NaN without any. */
};

/* A later candidate's predictions of the next token, against the first's. */
struct lw_predictions {
    const char *candidate;
    const char *unknown; /* Null, or why they were not compared: then no figure is known. */
    int64_t wall_ns;
    uint32_t positions, agreeing;
    double mean_divergence, median_divergence, largest_divergence; /* KL, in nats. */
};

static inline double lw_predictions_agreement(const struct lw_predictions *predictions)
{
    return (double)predictions->agreeing / predictions->positions;
}

#endif
