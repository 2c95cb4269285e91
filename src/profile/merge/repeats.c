#include "profile/merge/repeats.h"

#include "profile/builder/subtotals.h"

#include <math.h>
#include <stdlib.h>

struct life {
    uint64_t group; /* Only lives of one group can share a repeat. */
    double started_ns, ended_ns;
    uint32_t process;
};

static int compare_lives(const void *left, const void *right)
{
    const struct life *a = left;
    const struct life *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

/* Usage counts every process. Scopes and phases count those that recorded, so that a script which
 * runs a program ten times does not join them into one. */
static size_t list_lives(const struct lw_builder *builder, bool for_usage, struct life *lives)
{
    size_t count = 0;
    for (uint32_t i = 0; i < builder->profile->process_count; i++) {
        const struct lw_process *process = &builder->profile->processes[i];
        const struct lw_process_notes *notes = &builder->process_notes[i];
        uint64_t group = notes->candidate ? lw_strings_id(notes->candidate) + 1 : 0;
        if (for_usage)
            lives[count++] = (struct life){0, process->started_ns, notes->family_ended_ns, i};
        else if (process->clock)
            lives[count++] =
                (struct life){group, notes->recorded_from_ns, notes->family_recorded_until_ns, i};
    }
    qsort(lives, count, sizeof *lives, compare_lives);
    return count;
}

struct lives {
    struct life *list;
    size_t count;
    size_t *repeat_of_rank; /* A number for the latest repeat that had each of `ranks`. */
    size_t repeat_serial;
};

/* A job's ranks are one repeat even if they were brief, or their hosts' clocks disagree. */
static bool adds_rank(const struct lw_builder *builder, const struct lives *lives, size_t from,
                      size_t next)
{
    const struct lw_process_notes *notes = &builder->process_notes[lives->list[next].process];
    return notes->rank != LW_NO_INDEX &&
           lives->repeat_of_rank[notes->rank] != lives->repeat_serial &&
           notes->job_key == builder->process_notes[lives->list[from].process].job_key;
}

/* Where the repeat that starts at `from` ends. */
static size_t repeat_end(const struct lw_builder *builder, struct lives *lives, size_t from)
{
    const struct life *list = lives->list;
    double reached = -INFINITY;
    size_t end = from;
    lives->repeat_serial++;
    do {
        uint32_t rank = builder->process_notes[list[end].process].rank;
        if (rank != LW_NO_INDEX)
            lives->repeat_of_rank[rank] = lives->repeat_serial;
        reached = fmax(reached, list[end++].ended_ns);
    } while (end < lives->count && list[end].group == list[from].group &&
             (list[end].started_ns < reached || adds_rank(builder, lives, from, end)));
    return end;
}

/* A launcher's figures cover the whole tree. Its peak counts Lapwing's own pages. */
static struct lw_repeat usage_of(const struct lw_builder *builder, const struct life *lives,
                                 size_t count)
{
    struct lw_repeat repeat = {lives->started_ns, 0, NAN, NAN, NAN, NAN, NAN, {.p99 = NAN}, 0};
    double own_cpu_ns = 0, own_bytes = 0, mark = NAN;
    for (const struct life *life = lives; life < lives + count; life++) {
        const struct lw_process_notes *notes = &builder->process_notes[life->process];
        const struct lw_command_totals *command = &notes->command;
        repeat.count += builder->profile->processes[life->process].members;
        repeat.time_ns = fmax(repeat.time_ns, life->ended_ns - repeat.started_ns);
        repeat.peak_rss = fmax(repeat.peak_rss, notes->peak_rss);
        own_cpu_ns += notes->has_usage ? notes->cpu_ns : NAN;
        own_bytes = fmax(own_bytes, builder->profile->processes[life->process].recording_bytes);
        if (!notes->is_launched)
            continue;
        repeat.cpu_ns =
            fmax(repeat.cpu_ns, 0) + lw_known(command->user_ns) + lw_known(command->system_ns);
        mark = fmax(mark, lw_known(command->kernel_peak_rss));
        if (command->pss_readings)
            repeat.peak_pss = fmax(repeat.peak_pss, lw_known(command->peak_pss));
    }
    repeat.cpu_ns = isnan(repeat.cpu_ns) ? own_cpu_ns : repeat.cpu_ns;
    repeat.peak_rss = fmax(repeat.peak_rss, mark > own_bytes ? mark - own_bytes : NAN);
    return repeat;
}

static void add_repeat(struct lw_repeats *repeats, struct lw_repeat **next, struct lw_repeat repeat)
{
    if (repeats->count++ == 0)
        repeats->list = *next;
    *(*next)++ = repeat;
}

static double median_run(struct lw_builder *builder, const struct lw_subtotal *subtotals,
                         size_t count)
{
    const struct lw_phase *phase = &builder->profile->phases[subtotals->row];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += subtotals[i].kept_runs;
    int64_t *runs = malloc((kept + 1) * sizeof *runs), *next = runs;
    for (size_t i = 0; runs && i < count; i++)
        for (size_t run = 0; run < subtotals[i].kept_runs; run++)
            *next++ = phase->run_ns[subtotals[i].first_run + run];
    struct lw_run_figures figures = {.p50 = NAN};
    builder->out_of_memory |= !runs || !lw_runs_summarize(runs, kept, &figures);
    free(runs);
    return figures.p50;
}

static struct lw_repeat phase_repeat(struct lw_builder *builder,
                                     const struct lw_subtotal *subtotals, size_t count)
{
    struct lw_repeat repeat = {subtotals->started_ns, 0, NAN, 0, NAN, NAN, NAN,
                               subtotals->calls,      0};
    for (const struct lw_subtotal *subtotal = subtotals; subtotal < subtotals + count; subtotal++) {
        repeat.count += subtotal->count;
        repeat.cpu_ns += subtotal->cpu_ns;
        repeat.peak_rss = fmax(repeat.peak_rss, subtotal->peak_rss);
        repeat.peak_gpu = fmax(repeat.peak_gpu, subtotal->peak_gpu);
        if (subtotal->calls.total > repeat.calls.total)
            repeat.calls = subtotal->calls;
    }
    if (repeat.count)
        repeat.time_ns = median_run(builder, subtotals, count);
    return repeat;
}

static struct lw_repeat summed_repeat(const struct lw_subtotal *subtotals, size_t count)
{
    struct lw_repeat repeat = {subtotals->started_ns, 0, 0, NAN, NAN, NAN, NAN, {.p99 = NAN}, 0};
    for (const struct lw_subtotal *subtotal = subtotals; subtotal < subtotals + count; subtotal++) {
        repeat.count += subtotal->count;
        repeat.time_ns += subtotal->self_ns;
        lw_calls_add(&repeat.calls, &subtotal->calls);
    }
    repeat.time_ns = subtotals->kind == LW_SUBTOTAL_SCOPE ? fmax(repeat.time_ns, 0) : NAN;
    return repeat;
}

static struct lw_repeats *repeats_of(struct lapwing_profile *profile,
                                     const struct lw_subtotal *subtotal)
{
    switch (subtotal->kind) {
    case LW_SUBTOTAL_SCOPE:
        return &profile->scopes[subtotal->row].repeats;
    case LW_SUBTOTAL_PHASE:
        return &profile->phases[subtotal->row].repeats;
    case LW_SUBTOTAL_STAT:
        return &profile->stats[subtotal->row].repeats;
    default:
        return &profile->counters[subtotal->row].repeats;
    }
}

/* Returns how many repeats the processes that recorded are in. */
static size_t assign_repeats(struct lw_builder *builder, struct lives *lives)
{
    size_t repeats = 0;
    lives->count = list_lives(builder, false, lives->list);
    for (size_t from = 0, end; from < lives->count; from = end, repeats++) {
        end = repeat_end(builder, lives, from);
        for (size_t i = from; i < end; i++)
            builder->process_notes[lives->list[i].process].repeat_started_ns =
                lives->list[from].started_ns;
    }
    return repeats;
}

static void add_scope_subtotals(struct lw_builder *builder)
{
    for (size_t i = 0; i < builder->scope_subtotal_count; i++) {
        const struct lw_scope_subtotal *from = &builder->scope_subtotals[i];
        struct lw_subtotal *subtotal =
            LW_BUILDER_PUSH(builder, builder->subtotals, builder->subtotal_count);
        if (subtotal)
            *subtotal = (struct lw_subtotal){.row = from->scope,
                                             .process = from->process,
                                             .count = from->count,
                                             .self_ns = from->self_ns,
                                             .calls = lw_scope_subtotal_calls(from)};
    }
}

static void split_subtotals(struct lw_builder *builder, struct lw_repeat *next)
{
    struct lw_subtotal *subtotals = builder->subtotals;
    for (size_t i = 0; i < builder->subtotal_count; i++)
        subtotals[i].started_ns = builder->process_notes[subtotals[i].process].repeat_started_ns;
    if (builder->subtotal_count)
        qsort(subtotals, builder->subtotal_count, sizeof *subtotals, lw_subtotal_order);
    for (size_t from = 0, end = 0; from < builder->subtotal_count; from = end) {
        while (end < builder->subtotal_count &&
               lw_subtotal_order(&subtotals[from], &subtotals[end]) == 0)
            end++;
        struct lw_repeat repeat = subtotals[from].kind == LW_SUBTOTAL_PHASE
                                      ? phase_repeat(builder, subtotals + from, end - from)
                                      : summed_repeat(subtotals + from, end - from);
        if (repeat.calls.count > 0)
            add_repeat(repeats_of(builder->profile, &subtotals[from]), &next, repeat);
    }
}

static bool split(struct lw_builder *builder, struct lives *lives)
{
    struct lapwing_profile *profile = builder->profile;
    if (assign_repeats(builder, lives) > 1)
        add_scope_subtotals(builder);
    struct lw_repeat *next = calloc(profile->process_count + builder->subtotal_count, sizeof *next);
    profile->repeat_store = next;
    if (!next)
        return false;
    lives->count = list_lives(builder, true, lives->list);
    for (size_t from = 0, end; from < lives->count; from = end) {
        end = repeat_end(builder, lives, from);
        add_repeat(&profile->repeats, &next, usage_of(builder, lives->list + from, end - from));
    }
    split_subtotals(builder, next);
    return true;
}

static void sum_calls(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    for (size_t i = 0; i < builder->scope_subtotal_count; i++) {
        struct lw_calls calls = lw_scope_subtotal_calls(&builder->scope_subtotals[i]);
        lw_calls_add(&profile->scopes[builder->scope_subtotals[i].scope].calls, &calls);
    }
    for (size_t i = 0; i < builder->subtotal_count; i++) {
        const struct lw_subtotal *subtotal = &builder->subtotals[i];
        if (subtotal->kind == LW_SUBTOTAL_STAT)
            lw_calls_add(&profile->stats[subtotal->row].calls, &subtotal->calls);
        else if (subtotal->kind == LW_SUBTOTAL_COUNTER)
            lw_calls_add(&profile->counters[subtotal->row].calls, &subtotal->calls);
    }
}

void lw_finish_repeats(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    sum_calls(builder);
    if (profile->process_count < 2)
        return;
    struct lives lives = {.list = calloc(profile->process_count, sizeof *lives.list),
                          .repeat_of_rank =
                              calloc(profile->rank_count + 1, sizeof *lives.repeat_of_rank)};
    if (!lives.list || !lives.repeat_of_rank || !split(builder, &lives))
        builder->out_of_memory = true;
    free(lives.list);
    free(lives.repeat_of_rank);
}
