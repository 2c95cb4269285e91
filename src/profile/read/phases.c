#include "profile/read/phases.h"

#include "base/integer.h"
#include "format/level_span.h"
#include "format/rss_span.h"
#include "profile/builder/subtotals.h"

#include <math.h>
#include <string.h>

/* Both ends come from one process, the highest that has both: growth across two means nothing. */
static struct lw_level_span merge_spans(struct lw_level_span sum, struct lw_level_span part)
{
    int sum_ends = (sum.start >= 0) + (sum.end >= 0);
    int part_ends = (part.start >= 0) + (part.end >= 0);
    bool is_higher = lw_larger(part.peak, part.end) > lw_larger(sum.peak, sum.end);
    struct lw_level_span ends =
        (part_ends == sum_ends ? is_higher : part_ends > sum_ends) ? part : sum;
    return (struct lw_level_span){ends.start, ends.end, lw_larger(sum.peak, part.peak)};
}

static void add_memory(struct lw_phase_totals *sum, const struct lw_phase_totals *part)
{
    for (int level = 0; level < LW_LEVELS && part->measured_runs; level++)
        sum->levels[level] = merge_spans(sum->levels[level], part->levels[level]);
    sum->wanted_levels |= part->wanted_levels;
    sum->estimated_levels |= part->estimated_levels;
    struct lw_rss_span a = sum->rss, b = part->rss;
    struct lw_level_span rss = merge_spans((struct lw_level_span){a.start, a.end, a.peak_seen},
                                           (struct lw_level_span){b.start, b.end, b.peak_seen});
    sum->rss =
        (struct lw_rss_span){rss.start, rss.end, rss.peak, lw_larger(a.peak_bound, b.peak_bound)};
}

static void add_totals(struct lw_phase_totals *sum, const struct lw_phase_totals *part)
{
    if (part->runs && !sum->runs) {
        sum->first_ns = part->first_ns;
        sum->min_ns = part->min_ns;
    }
    if (part->runs && part->min_ns < sum->min_ns)
        sum->min_ns = part->min_ns;
    if (part->max_ns > sum->max_ns)
        sum->max_ns = part->max_ns;
    sum->runs += part->runs;
    sum->total_ns += part->total_ns;
    sum->measured_runs += part->measured_runs;
    sum->polled_runs += part->polled_runs;
    sum->failures += part->failures;
    sum->cpu_ns += part->cpu_ns;
    sum->cpu_wall_ns += part->cpu_wall_ns;
    add_memory(sum, part);
}

/* A run is stored before it is counted, so the blocks may hold more than `wanted`. */
static void read_runs(struct lw_builder *builder, struct lw_file *file, lw_ref ref, uint64_t wanted,
                      struct lw_phase *phase)
{
    const struct lw_run_block *block;
    for (size_t left = lw_file_list_length(file, ref);
         left && wanted && (block = lw_file_peek(file, ref, sizeof *block));
         left--, ref = LW_ACQUIRE(block->next)) {
        uint32_t count = LW_ACQUIRE(block->count);
        file->missed |= count > block->capacity;
        if (count > block->capacity ||
            !lw_file_visit(file, ref, sizeof *block + count * sizeof *block->run_ns))
            return;
        for (uint32_t i = 0; i < count && wanted; i++, wanted--) {
            int64_t *run = LW_BUILDER_PUSH(builder, phase->run_ns, phase->kept_runs);
            if (!run)
                return;
            int64_t run_ns = LW_LOAD(block->run_ns[i]);
            *run = run_ns > 0 ? run_ns : 0;
        }
    }
}

/* Other work may lie between runs that are further apart, so only the first is then known. */
static struct lw_phase_stretch without_gaps(struct lw_phase_stretch stretch, int64_t first_ns)
{
    double span_ns = (double)stretch.ended_wall_ns - (double)stretch.began_wall_ns;
    if (span_ns - stretch.total_ns > ((double)stretch.runs - 1) * LW_PHASE_RUN_COST_NS)
        stretch.ended_wall_ns = (int64_t)((uint64_t)stretch.began_wall_ns + (uint64_t)first_ns);
    return stretch;
}

static void note_stretch(struct lw_builder *builder, const struct lw_file *file,
                         const struct lw_phase_record *record, const struct lw_phase_totals *totals,
                         struct lw_phase *phase)
{
    if (builder->process == LW_NO_INDEX || (!totals->runs && totals->failures))
        return;
    struct lw_phase_stretch *stretch =
        LW_BUILDER_PUSH(builder, phase->stretches, phase->stretch_count);
    if (!stretch)
        return;
    const struct lw_anchor *started = &file->header->started;
    uint64_t to_wall = (uint64_t)started->wall_ns - (uint64_t)started->monotonic_ns;
    *stretch = (struct lw_phase_stretch){builder->process, totals->runs, totals->total_ns,
                                         (int64_t)((uint64_t)totals->began_ns + to_wall),
                                         (int64_t)((uint64_t)totals->ended_ns + to_wall)};
    if (!totals->runs)
        stretch->began_wall_ns = stretch->ended_wall_ns = record->started_wall_ns;
    if (strcmp(phase->name, "warmup") == 0)
        builder->warmup = without_gaps(*stretch, totals->first_ns);
}

static void note_load(struct lw_builder *builder, const struct lw_phase_record *record,
                      const struct lw_phase_totals *totals)
{
    struct lw_token_notes *notes = &builder->tokens;
    struct lw_worker_load *load = LW_BUILDER_PUSH(builder, notes->loads, notes->load_count);
    if (load)
        *load = (struct lw_worker_load){builder->candidate, record->started_wall_ns,
                                        totals->runs ? lw_known(totals->first_ns) : NAN};
}

void lw_read_phase(struct lw_builder *builder, struct lw_file *file,
                   const struct lw_phase_record *record, size_t name_limit)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_phase_totals totals;
    lw_copy_current(&totals, &record->sequence, record->totals, sizeof totals);
    if (LW_LOAD(record->was_reset) && !totals.runs && !totals.failures)
        return;
    const char *name = lw_builder_text(builder, record->name, name_limit);
    struct lw_keyed_array phases = {&builder->phases,         &profile->phase_count,
                                    (void *)&profile->phases, (void *)&builder->phase_totals,
                                    sizeof *profile->phases,  sizeof *builder->phase_totals};
    bool is_new;
    uint64_t owner = builder->candidate ? lw_strings_id(builder->candidate) + 1ULL : 0;
    uint32_t at = lw_builder_place(builder, phases, owner << 32 | lw_strings_id(name), &is_new);
    if (at == LW_NO_INDEX)
        return;
    struct lw_phase *phase = &profile->phases[at];
    if (is_new) {
        *phase =
            (struct lw_phase){.name = name, .candidate = builder->candidate, .started_ns = NAN};
        builder->phase_totals[at].rss = LW_RSS_SPAN_UNKNOWN;
        lw_levels_clear(builder->phase_totals[at].levels);
    }
    phase->started_ns = fmin(phase->started_ns, (double)record->started_wall_ns);
    if (totals.wanted_levels & LW_LEVEL_BIT(LW_LEVEL_GPU) && *record->gpu_unknown)
        phase->gpu.start.unknown =
            lw_builder_text(builder, record->gpu_unknown, sizeof record->gpu_unknown);
    add_totals(&builder->phase_totals[at], &totals);
    size_t first_run = phase->kept_runs;
    read_runs(builder, file, LW_ACQUIRE(record->first_runs), totals.runs, phase);
    note_stretch(builder, file, record, &totals, phase);
    lw_note_phase_subtotal(builder, at, &totals, first_run);
    if (builder->candidate && strcmp(name, "load") == 0)
        note_load(builder, record, &totals);
}
