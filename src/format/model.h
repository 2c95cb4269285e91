/* What a model's worker found beyond its times. Each record is of its file's candidate. */
#ifndef LW_FORMAT_MODEL_H
#define LW_FORMAT_MODEL_H

#include <assert.h>
#include <stdint.h>

/* Medians over the profiled runs. The time leaves out that of the nodes in its subgraphs. */
struct lw_operator_entry {
    double calls, time_ns;
    char type[112];
};

/* A pass under the runtime's profiler. Its entries follow. */
struct lw_operators_record {
    int64_t wall_ns;
    uint32_t runs, type_count;
    double profiled_ns, plain_ns; /* The fastest run with the profiler on, and then off. */
};

/* The two parts of a language model's run. */
enum lw_stage {
    LW_STAGE_PROMPT,
    LW_STAGE_GENERATION,
    LW_STAGES
};

/* One of them in such a pass, with its entries after it. Every figure covers that whole stage. */
struct lw_stage_operators_record {
    struct lw_operators_record pass;
    uint32_t stage;
    uint32_t tokens; /* That the stage reads or makes in a run. */
};

/* One timed run of a language model, in the latest benchmark that began before `wall_ns`. An
 * int64_t follows for each new token: the nanoseconds since the token before it. */
struct lw_tokens_record {
    int64_t wall_ns;
    uint64_t round;   /* Its place among the candidate's timed runs, from 0. */
    int64_t first_ns; /* To read the prompt and choose the first token. -1 without a prompt. */
    uint32_t prompt_tokens, new_tokens;
    uint32_t depth; /* The tokens that were in the cache before the prompt. */
    uint32_t padding;
};

/* A language model's predictions of the next token against the first candidate's, on one text. */
struct lw_predictions_record {
    int64_t wall_ns;
    uint32_t positions, agreeing; /* Those where both put the same token first. */
    /* KL(first || this), in nats, over the positions. */
    double mean_divergence, median_divergence, largest_divergence;
    char unknown[200]; /* Empty, or why the two were not compared. */
};

/* One output against the first candidate's, on the same inputs. */
struct lw_output_record {
    int64_t wall_ns;
    uint64_t elements, different;
    uint64_t nonfinite; /* Different, with a NaN or an infinity. The next two leave them out. */
    double largest, mean;
    double base_mean; /* Of the magnitudes in the first candidate's output. */
    char name[256];
    char unknown[200]; /* Empty, or why the two were not compared. */
};

static_assert(sizeof(struct lw_operator_entry) == 128, "layout");
static_assert(sizeof(struct lw_operators_record) == 32, "layout");
static_assert(sizeof(struct lw_stage_operators_record) == 40, "layout");
static_assert(sizeof(struct lw_tokens_record) == 40, "layout");
static_assert(sizeof(struct lw_predictions_record) == 240, "layout");
static_assert(sizeof(struct lw_output_record) == 512, "layout");

#endif
