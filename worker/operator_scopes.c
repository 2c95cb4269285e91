#include "worker/operator_scopes.h"

#include "base/array.h"
#include "worker/status.h"

#include "api/private.h"
#include "stats/runs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NESTED_NODES = 64
};

/* One figure for each profiled run. */
struct type {
    const char *name;
    double calls[MOST_OPERATOR_RUNS], time_ns[MOST_OPERATOR_RUNS];
};

/* A stage of a language model's runs. Any other model's whole runs are its first. */
struct stage {
    struct type *types;
    size_t type_count;
};

struct tally {
    const char *within;
    const struct operator_runs *all;
    struct lapwing_private_span *spans; /* Of the run in hand. */
    size_t span_count;
    struct stage stages[LW_STAGES];
    const struct operator_run *done[MOST_OPERATOR_RUNS];
    size_t runs; /* Those that are done. */
};

/* A node that is running, or the whole run, which has no type. */
struct level {
    int64_t end_ns;
    uint32_t child_depth;
    size_t type;
};

static bool has_stages(const struct operator_runs *runs)
{
    return runs->stage_tokens[LW_STAGE_PROMPT] || runs->stage_tokens[LW_STAGE_GENERATION];
}

static bool has_stage(const struct operator_runs *runs, enum lw_stage stage)
{
    return has_stages(runs) ? runs->stage_tokens[stage] > 0 : stage == 0;
}

static int64_t length_of(const struct operator_runs *runs, const struct operator_run *run,
                         enum lw_stage stage)
{
    return has_stages(runs) ? run->stage_ns[stage] : run->end_ns - run->start_ns;
}

/* Gives SIZE_MAX when memory runs out. */
static size_t place_type(struct stage *stage, const char *name)
{
    for (size_t i = 0; i < stage->type_count; i++)
        if (stage->types[i].name == name)
            return i;
    struct type *type = LW_PUSH(stage->types, stage->type_count);
    if (!type)
        return SIZE_MAX;
    type->name = name;
    return stage->type_count - 1;
}

static void add_span(struct tally *tally, const char *name, int64_t start_ns, int64_t end_ns,
                     uint32_t depth)
{
    tally->spans[tally->span_count++] =
        (struct lapwing_private_span){name, start_ns, end_ns, depth};
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* `events` is the run's own and then its nodes. A node that starts inside another is in its
 * subgraph. Placing them from the run's own stamp spares us the profiler's wall clock. */
static bool add_nodes(struct tally *tally, enum lw_stage which, struct level whole,
                      const struct operator_event *events, size_t count)
{
    struct stage *stage = &tally->stages[which];
    int64_t shift_ns = tally->done[tally->runs]->start_ns - events->start_ns;
    struct level levels[MOST_NESTED_NODES + 1] = {whole}, *level = levels;
    for (const struct operator_event *node = events + 1; node < events + count; node++) {
        int64_t start_ns = least(node->start_ns + shift_ns, whole.end_ns);
        while (level > levels && start_ns >= level->end_ns)
            level--;
        if (node->stage != which || level == levels + MOST_NESTED_NODES)
            continue;
        int64_t end_ns = least(start_ns + node->length_ns, level->end_ns);
        size_t type = place_type(stage, node->type);
        if (type == SIZE_MAX)
            return false;
        add_span(tally, node->type, start_ns, end_ns, level->child_depth);
        add_span(tally, node->node, start_ns, end_ns, level->child_depth + 1);
        stage->types[type].calls[tally->runs] += 1.0 + node->repeats;
        stage->types[type].time_ns[tally->runs] += (double)(end_ns - start_ns);
        if (level > levels)
            stage->types[level->type].time_ns[tally->runs] -= (double)(end_ns - start_ns);
        level[1] = (struct level){end_ns, level->child_depth + 2, type};
        level++;
    }
    return true;
}

static bool add_run(struct tally *tally, const struct operator_run *run,
                    const struct operator_event *events, size_t count)
{
    static const char *const stage_names[LW_STAGES] = {"prompt", "generation"};
    uint32_t depth = 0;
    tally->span_count = 0;
    tally->done[tally->runs] = run;
    if (tally->within)
        add_span(tally, tally->within, run->start_ns, run->end_ns, depth++);
    add_span(tally, "operators", run->start_ns, run->end_ns, depth++);
    int64_t start_ns = run->start_ns;
    for (enum lw_stage stage = 0; stage < LW_STAGES; stage++) {
        if (!has_stage(tally->all, stage))
            continue;
        struct level whole = {start_ns + length_of(tally->all, run, stage), depth, SIZE_MAX};
        if (has_stages(tally->all))
            add_span(tally, stage_names[stage], start_ns, whole.end_ns, whole.child_depth++);
        if (!add_nodes(tally, stage, whole, events, count))
            return false;
        start_ns = whole.end_ns;
    }
    lapwing_private_spans(tally->spans, tally->span_count);
    tally->runs++;
    return true;
}

/* The nth run's event is of the nth run. One that the profiler had no room for has only nodes. */
static bool add_runs(struct tally *tally, const struct operator_runs *runs,
                     const struct operator_events *events)
{
    const struct operator_run *run = runs->items;
    for (size_t at = 0; at < events->count && run < runs->items + runs->count; at++) {
        const struct operator_event *whole = &events->items[at];
        if (whole->node)
            continue;
        size_t count = 1;
        while (at + count < events->count && whole[count].node &&
               whole[count].start_ns <= whole->start_ns + whole->length_ns)
            count++;
        if (run->kind == WORKER_REQUEST_PROFILED && !add_run(tally, run, whole, count))
            return false;
        run++;
    }
    return true;
}

static bool take_median(const double *values, size_t count, double *median)
{
    struct lw_run_figures figures;
    bool ok = lw_times_summarize(values, count, &figures);
    *median = figures.p50;
    return ok;
}

/* The runs with the profiler all come before those without it, so their medians would differ by any
 * change in the machine's load. Their fastest runs are the least disturbed. */
static struct lw_operators_record describe_pass(const struct tally *tally, enum lw_stage stage)
{
    const struct operator_runs *runs = tally->all;
    struct lw_operators_record pass = {.runs = (uint32_t)tally->runs,
                                       .type_count = (uint32_t)tally->stages[stage].type_count,
                                       .profiled_ns = NAN,
                                       .plain_ns = NAN};
    for (size_t i = 0; i < tally->runs; i++)
        pass.profiled_ns = fmin(pass.profiled_ns, (double)length_of(runs, tally->done[i], stage));
    for (const struct operator_run *run = runs->items; run < runs->items + runs->count; run++)
        if (run->kind == WORKER_REQUEST_TIMED)
            pass.plain_ns = fmin(pass.plain_ns, (double)length_of(runs, run, stage));
    return pass;
}

static bool record_pass(const struct tally *tally, enum lw_stage stage)
{
    struct lw_operators_record pass = describe_pass(tally, stage);
    struct lw_operator_entry *entries = calloc(pass.type_count + 1, sizeof *entries);
    bool ok = entries != NULL;
    for (size_t i = 0; ok && i < tally->stages[stage].type_count; i++) {
        const struct type *type = &tally->stages[stage].types[i];
        snprintf(entries[i].type, sizeof entries[i].type, "%s", type->name);
        ok = take_median(type->calls, tally->runs, &entries[i].calls) &&
             take_median(type->time_ns, tally->runs, &entries[i].time_ns);
    }
    if (ok && has_stages(tally->all))
        lapwing_private_stage_operators(
            &(struct lw_stage_operators_record){pass, stage, tally->all->stage_tokens[stage]},
            entries);
    else if (ok)
        lapwing_private_operators(&pass, entries);
    free(entries);
    return ok;
}

bool operator_scopes_record(const struct operator_runs *runs, const struct operator_events *events,
                            const char *within)
{
    struct tally tally = {.within = within,
                          .all = runs,
                          .spans = calloc(2 * events->count + 2 + LW_STAGES, sizeof *tally.spans)};
    bool ok = tally.spans && add_runs(&tally, runs, events);
    for (enum lw_stage stage = 0; stage < LW_STAGES; stage++) {
        if (tally.runs && has_stage(runs, stage))
            ok = ok && record_pass(&tally, stage);
        free(tally.stages[stage].types);
    }
    if (ok && tally.runs == 0)
        lapwing_private_warn(
            "operators_lost",
            "The runtime's profile holds no whole run, as when it passes a million "
            "nodes or the disk is full. Try smaller inputs, or make room.");
    free(tally.spans);
    return ok || STATUS_FAIL("there is not enough memory to read the runtime's profile");
}
