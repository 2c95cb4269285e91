#include "profile/merge/rank_figures.h"

#include "profile/merge/weights.h"
#include "profile/ranked.h"

#include <math.h>
#include <stdlib.h>

struct weighing {
    struct lw_builder *builder;
    struct lw_scale scale;
    struct lw_stretch *stretches;
    size_t count;
};

static void add_process(struct weighing *weighing, uint32_t index)
{
    const struct lw_scale *scale = &weighing->scale;
    struct lapwing_profile *profile = weighing->builder->profile;
    struct lw_process *process = &profile->processes[index];
    process->scopes_ns = scale->whole_ns;
    for (size_t i = 0; i < scale->listed_count; i++) {
        const struct lw_weight *weight = &scale->weights[scale->listed[i]];
        if (weight->total_ns - weight->children_ns > process->costliest_ns) {
            process->costliest_ns = weight->total_ns - weight->children_ns;
            process->costliest = profile->scopes[scale->listed[i]].name;
        }
    }
}

static void weigh_processes(struct weighing *weighing)
{
    const struct lw_stretch *stretches = weighing->stretches;
    for (size_t from = 0, to = 0; from < weighing->count; from = to) {
        while (to < weighing->count && stretches[to].process == stretches[from].process)
            to++;
        lw_scale_weigh(&weighing->scale, weighing->builder, stretches + from, to - from);
        add_process(weighing, stretches[from].process);
    }
}

static void visit_ranks(struct weighing *weighing, void (*visit)(struct weighing *, uint32_t rank))
{
    const struct lw_stretch *stretches = weighing->stretches;
    for (size_t from = 0, to = 0; from < weighing->count && stretches[from].rank != LW_NO_INDEX;
         from = to) {
        while (to < weighing->count && stretches[to].rank == stretches[from].rank)
            to++;
        lw_scale_weigh(&weighing->scale, weighing->builder, stretches + from, to - from);
        visit(weighing, stretches[from].rank);
    }
}

/* Until the ranks are all in, `mean_ns` is their sum. */
static void add_rank(struct weighing *weighing, uint32_t rank)
{
    const struct lw_scale *scale = &weighing->scale;
    struct lapwing_profile *profile = weighing->builder->profile;
    profile->ranks[rank].scopes_ns = scale->whole_ns;
    for (size_t i = 0; i < scale->listed_count; i++) {
        const struct lw_weight *weight = &scale->weights[scale->listed[i]];
        struct lw_over_ranks *over = &profile->scopes[scale->listed[i]].ranks;
        if (!weight->ran)
            continue;
        if (!over->count || weight->total_ns < over->min_ns)
            over->min_ns = weight->total_ns;
        if (!over->count || weight->total_ns > over->max_ns) {
            over->max_ns = weight->total_ns;
            over->slowest = profile->ranks[rank].rank;
        }
        over->mean_ns += weight->total_ns;
        over->count++;
    }
}

static void settle_means(struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->scope_count; i++) {
        struct lw_over_ranks *over = &profile->scopes[i].ranks;
        if (over->count < profile->rank_count)
            over->min_ns = 0;
        over->mean_ns =
            fmin(fmax(over->mean_ns / (double)profile->rank_count, over->min_ns), over->max_ns);
    }
}

static void keep_rank(struct weighing *weighing, uint32_t rank)
{
    const struct lw_scale *scale = &weighing->scale;
    struct lapwing_profile *profile = weighing->builder->profile;
    for (size_t i = 0; i < scale->listed_count; i++) {
        const double *each_ns = profile->scopes[scale->listed[i]].ranks.each_ns;
        if (each_ns)
            profile->rank_store[each_ns - profile->rank_store + rank] =
                scale->weights[scale->listed[i]].total_ns;
    }
}

/* By the slowest rank's time, which a parent's is never under: the chosen paths form a tree. */
static bool choose_costliest(struct lapwing_profile *profile)
{
    size_t count =
        profile->scope_count < LW_SCOPES_BY_RANK ? profile->scope_count : (size_t)LW_SCOPES_BY_RANK;
    struct lw_ranked *sorted = calloc(profile->scope_count + 1, sizeof *sorted);
    profile->rank_store = sorted ? calloc(count * profile->rank_count + 1, sizeof(double)) : NULL;
    if (profile->rank_store) {
        for (uint32_t i = 0; i < profile->scope_count; i++)
            sorted[i] = (struct lw_ranked){0, i, profile->scopes[i].ranks.max_ns};
        lw_ranked_sort(sorted, profile->scope_count);
        for (size_t i = 0; i < count && sorted[i].key > 0; i++)
            profile->scopes[sorted[i].index].ranks.each_ns =
                profile->rank_store + i * profile->rank_count;
    }
    free(sorted);
    return profile->rank_store;
}

static void weigh_ranks(struct weighing *weighing)
{
    visit_ranks(weighing, add_rank);
    settle_means(weighing->builder->profile);
    if (choose_costliest(weighing->builder->profile))
        visit_ranks(weighing, keep_rank);
    else
        weighing->builder->out_of_memory = true;
}

void lw_finish_rank_figures(struct lw_builder *builder)
{
    struct weighing weighing = {.builder = builder};
    weighing.stretches = lw_stretches_list(builder, &weighing.count);
    if (lw_scale_init(&weighing.scale, builder) && weighing.stretches) {
        weigh_processes(&weighing);
        if (builder->profile->rank_count)
            weigh_ranks(&weighing);
    }
    lw_scale_free(&weighing.scale);
    free(weighing.stretches);
}
