#include "profile/merge/tokens.h"

#include "profile/merge/token_figures.h"
#include "stats/percentile.h"

#include <stdlib.h>
#include <string.h>

/* The notes from one benchmark's start until the next one's. */
struct span {
    const struct lw_token_run *runs, *runs_end;
    const struct lw_worker_load *loads, *loads_end;
};

static int compare_runs(const void *left, const void *right)
{
    int64_t a = ((const struct lw_token_run *)left)->record.wall_ns;
    int64_t b = ((const struct lw_token_run *)right)->record.wall_ns;
    return (a > b) - (a < b);
}

static int compare_loads(const void *left, const void *right)
{
    int64_t a = ((const struct lw_worker_load *)left)->wall_ns;
    int64_t b = ((const struct lw_worker_load *)right)->wall_ns;
    return (a > b) - (a < b);
}

/* A run that the benchmark did not live to count is left out. */
static bool is_run_of(const struct lw_token_run *run, const struct lw_candidate *candidate)
{
    return run->candidate == candidate->name && run->record.round < candidate->runs.count;
}

static void begin_candidate(struct lw_builder *builder, struct lw_candidate *candidate,
                            struct span span)
{
    const struct lw_token_run *run = span.runs;
    while (run < span.runs_end && !is_run_of(run, candidate))
        run++;
    if (run == span.runs_end || !lw_candidate_add_tokens(builder, candidate))
        return;
    candidate->tokens->prompt_tokens = run->record.prompt_tokens;
    candidate->tokens->new_tokens = run->record.new_tokens;
    candidate->tokens->depth = run->record.depth;
}

/* One number for all the candidates, so that their p99s cover the same rounds. */
static uint32_t runs_per_p99(const struct lw_trial *trial)
{
    uint32_t runs = 1;
    for (size_t i = 0; i < trial->candidate_count; i++) {
        const struct lw_tokens *tokens = trial->candidates[i].tokens;
        while (tokens && tokens->new_tokens &&
               !lw_percentile_has_enough(0.99, (double)runs * tokens->new_tokens))
            runs++;
    }
    return runs;
}

static struct lw_run_figures summarize(struct lw_builder *builder, const double *gaps_ns,
                                       size_t count)
{
    struct lw_run_figures figures;
    builder->out_of_memory |= !lw_times_summarize(gaps_ns, count, &figures);
    return figures;
}

/* Adds its gaps to `all_ns`, which has those of the earlier runs. */
static void add_run(struct lw_builder *builder, struct lw_tokens *tokens,
                    const struct lw_token_run *run, double *all_ns)
{
    const struct lw_tokens_record *record = &run->record;
    struct lw_token_figure *figures = tokens->figures;
    size_t round = (size_t)record->round;
    if (record->prompt_tokens) {
        double first_ns = lw_known(record->first_ns);
        figures[LW_MEASURE_FIRST_TOKEN].each[round] = first_ns;
        figures[LW_MEASURE_PER_PROMPT_TOKEN].each[round] = first_ns / record->prompt_tokens;
    }
    if (record->new_tokens == 0)
        return;
    const double *gaps_ns = builder->tokens.gaps_ns + run->first_gap;
    struct lw_run_figures own = summarize(builder, gaps_ns, record->new_tokens);
    figures[LW_MEASURE_NEXT_P50].each[round] = own.p50;
    figures[LW_MEASURE_PER_NEW_TOKEN].each[round] = own.mean;
    for (size_t i = 0; i < record->new_tokens; i++) {
        all_ns[tokens->gap_count++] = gaps_ns[i];
        builder->out_of_memory |= !lw_distribution_add(&tokens->gaps, gaps_ns[i], 1);
    }
}

static void add_runs(struct lw_builder *builder, struct lw_candidate *candidate,
                     const struct lw_token_run *const *by_round, double *all_ns)
{
    struct lw_tokens *tokens = candidate->tokens;
    size_t group_from = 0;
    for (size_t round = 0; round < candidate->runs.count; round++) {
        if (by_round[round])
            add_run(builder, tokens, by_round[round], all_ns);
        if ((round + 1) % tokens->runs_per_p99 != 0)
            continue;
        tokens->figures[LW_MEASURE_NEXT_P99].each[round] =
            summarize(builder, all_ns + group_from, (size_t)tokens->gap_count - group_from).p99;
        group_from = (size_t)tokens->gap_count;
    }
    struct lw_run_figures all = summarize(builder, all_ns, (size_t)tokens->gap_count);
    tokens->figures[LW_MEASURE_NEXT_P50].overall.value = all.p50;
    tokens->figures[LW_MEASURE_NEXT_P99].overall.value = all.p99;
}

/* Of two records of one round, the earlier stands. */
static void place_runs(struct lw_builder *builder, struct lw_candidate *candidate, struct span span)
{
    const struct lw_token_run **by_round =
        (const struct lw_token_run **)calloc(candidate->runs.count, sizeof(struct lw_token_run *));
    size_t gaps = 0;
    for (const struct lw_token_run *run = span.runs; by_round && run < span.runs_end; run++) {
        if (!is_run_of(run, candidate) || by_round[run->record.round])
            continue;
        by_round[run->record.round] = run;
        gaps += run->record.new_tokens;
    }
    double *all_ns = malloc((gaps + 1) * sizeof *all_ns);
    if (by_round && all_ns)
        add_runs(builder, candidate, by_round, all_ns);
    else
        builder->out_of_memory = true;
    free(all_ns);
    free((void *)by_round);
}

/* A candidate's nth worker ran its nth block. Any after those timed operators. */
static void place_loads(struct lw_candidate *candidate, struct span span)
{
    const struct lw_run_series *runs = &candidate->runs;
    size_t round = 0;
    uint32_t block = 0;
    for (const struct lw_worker_load *load = span.loads; load < span.loads_end; load++) {
        if (load->candidate != candidate->name)
            continue;
        size_t from = round;
        while (round < runs->count && runs->blocks[round] == block)
            round++;
        if (round > from)
            candidate->tokens->figures[LW_MEASURE_LOAD].each[round - 1] = load->time_ns;
        block++;
    }
}

static void finish_trial(struct lw_builder *builder, struct lw_trial *trial, struct span span)
{
    for (size_t i = 0; i < trial->candidate_count; i++)
        begin_candidate(builder, &trial->candidates[i], span);
    uint32_t group = runs_per_p99(trial);
    for (size_t i = 0; i < trial->candidate_count && !builder->out_of_memory; i++) {
        struct lw_candidate *candidate = &trial->candidates[i];
        if (!candidate->tokens)
            continue;
        candidate->tokens->runs_per_p99 = group;
        place_runs(builder, candidate, span);
        place_loads(candidate, span);
        lw_finish_token_figures(builder, trial, candidate);
    }
}

void lw_finish_tokens(struct lw_builder *builder)
{
    struct lw_token_notes *notes = &builder->tokens;
    if (notes->run_count == 0)
        return;
    qsort(notes->runs, notes->run_count, sizeof *notes->runs, compare_runs);
    struct span span = {.runs = notes->runs + notes->run_count};
    if (notes->load_count) {
        qsort(notes->loads, notes->load_count, sizeof *notes->loads, compare_loads);
        span.loads = notes->loads + notes->load_count;
    }
    for (size_t at = builder->profile->trial_count; at-- > 0 && !builder->out_of_memory;) {
        struct lw_trial *trial = &builder->profile->trials[at];
        if (strcmp(trial->kind, "models") != 0)
            continue;
        span.runs_end = span.runs;
        span.loads_end = span.loads;
        while (span.runs != notes->runs &&
               (double)span.runs[-1].record.wall_ns >= trial->started_ns)
            span.runs--;
        while (span.loads && span.loads != notes->loads &&
               (double)span.loads[-1].wall_ns >= trial->started_ns)
            span.loads--;
        finish_trial(builder, trial, span);
    }
}
