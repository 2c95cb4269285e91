/* Merges phases by name, and works out their figures. */
#include "format/level_span.h"
#include "format/rss_span.h"
#include "profile/merge/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SNAPSHOT_ATTEMPTS = 100
};

static struct lw_phase_totals current_totals(const struct lw_phase_record *record)
{
    struct lw_phase_totals totals;
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS; attempt++) {
        uint64_t sequence = LW_ACQUIRE(record->sequence);
        lw_copy_words(&totals, &record->totals[sequence & 1], sizeof totals);
        if (LW_ACQUIRE(record->sequence) == sequence)
            break;
    }
    return totals;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Both ends come from one process, the highest that has both: growth across two means nothing. */
static struct lw_level_span merge_spans(struct lw_level_span sum, struct lw_level_span part)
{
    int sum_ends = (sum.start >= 0) + (sum.end >= 0);
    int part_ends = (part.start >= 0) + (part.end >= 0);
    bool is_higher = larger(part.peak, part.end) > larger(sum.peak, sum.end);
    struct lw_level_span ends =
        (part_ends == sum_ends ? is_higher : part_ends > sum_ends) ? part : sum;
    return (struct lw_level_span){ends.start, ends.end, larger(sum.peak, part.peak)};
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
        (struct lw_rss_span){rss.start, rss.end, rss.peak, larger(a.peak_bound, b.peak_bound)};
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

void lw_read_phase(struct lw_builder *builder, struct lw_file *file,
                   const struct lw_phase_record *record, size_t name_limit)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_phase_totals totals = current_totals(record);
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
    lw_note_phase_part(builder, at, &totals, first_run);
}

static void finish_times(struct lw_builder *builder, struct lw_phase *phase,
                         const struct lw_phase_totals *totals)
{
    if (phase->kept_runs == totals->runs) {
        builder->out_of_memory |= !lw_runs_summarize(phase->run_ns, phase->kept_runs, &phase->time);
        return;
    }
    phase->time = (struct lw_run_figures){.total = totals->total_ns,
                                          .first = (double)totals->first_ns,
                                          .min = (double)totals->min_ns,
                                          .mean = totals->total_ns / (double)totals->runs,
                                          .geomean = NAN,
                                          .p50 = NAN,
                                          .p90 = NAN,
                                          .p99 = NAN,
                                          .max = (double)totals->max_ns};
    if (!builder->has_damage)
        lw_builder_warn(
            builder, "runs_dropped",
            "Phase \"%.200s\" has run times that found no room, so it has no percentiles. "
            "Raise LAPWING_MEMORY_LIMIT.",
            phase->name);
}

#define NO_FIGURES "the system gave no memory figures"

static struct lw_figure bytes_figure(int64_t bytes, const char *unknown)
{
    return bytes < 0 ? (struct lw_figure){NAN, unknown} : (struct lw_figure){(double)bytes, NULL};
}

static struct lw_figure rss_figure(int64_t bytes)
{
    return bytes_figure(bytes, NO_FIGURES);
}

/* `failure` is why a reading that was tried gave nothing, or null if none is known to have. */
static struct lw_phase_level level_of(const struct lw_phase_totals *totals, enum lw_level level,
                                      const char *failure)
{
    struct lw_level_span span = totals->levels[level];
    bool wanted = totals->wanted_levels & LW_LEVEL_BIT(level);
    const char *reason = LW_UNWANTED_LEVEL_REASON;
    if (failure)
        reason = failure;
    else if (wanted)
        reason = "it could not be read, or the monitor's time budget was spent";
    const char *peak_reason = span.end >= 0 ? "it was read only at the phase's ends" : reason;
    return (struct lw_phase_level){bytes_figure(span.start, reason), bytes_figure(span.end, reason),
                                   bytes_figure(span.peak, peak_reason), wanted};
}

static void finish_usage(const struct lw_builder *builder, struct lw_phase *phase,
                         const struct lw_phase_totals *totals)
{
    if (totals->runs == 0 || totals->measured_runs < totals->runs) {
        const char *reason = totals->failures ? "no run succeeded" : "the phase had not ended";
        phase->cpu_cores = phase->start_rss = phase->end_rss = phase->peak_rss =
            (struct lw_figure){NAN, reason};
        phase->hwm = phase->pss = phase->gpu =
            (struct lw_phase_level){phase->end_rss, phase->end_rss, phase->end_rss, false};
        return;
    }
    phase->hwm = level_of(totals, LW_LEVEL_HWM, NO_FIGURES);
    phase->pss = level_of(totals, LW_LEVEL_PSS, NULL);
    phase->pss_is_estimated = totals->estimated_levels & LW_LEVEL_BIT(LW_LEVEL_PSS);
    phase->gpu = level_of(totals, LW_LEVEL_GPU, phase->gpu.start.unknown);
    phase->cpu_cores = totals->cpu_wall_ns > builder->least_cpu_interval_ns && totals->cpu_ns >= 0
                           ? (struct lw_figure){totals->cpu_ns / totals->cpu_wall_ns, NULL}
                           : (struct lw_figure){NAN, "the phase was too short for the clock"};
    phase->start_rss = rss_figure(totals->rss.start);
    phase->end_rss = rss_figure(totals->rss.end);
    phase->peak_rss = rss_figure(totals->rss.peak_seen);
    phase->peak_rss_method = lw_rss_span_method(&totals->rss, totals->polled_runs == totals->runs);
    if (phase->peak_rss_method == LAPWING_PEAK_UNKNOWN && !phase->peak_rss.unknown)
        phase->peak_rss =
            (struct lw_figure){NAN, "an earlier, higher peak hides it; use `lapwing run`, set "
                                    "LAPWING_RESET_PEAK=1 or start a monitor"};
}

static int compare_starts(const void *left, const void *right)
{
    const struct lw_phase *a = left;
    const struct lw_phase *b = right;
    if (a->started_ns != b->started_ns)
        return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
    /* Not every C library's qsort keeps ties in order. */
    uint32_t a_name = lw_strings_id(a->name), b_name = lw_strings_id(b->name);
    return (a_name > b_name) - (a_name < b_name);
}

void lw_finish_phases(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct lw_phase_totals *totals = &builder->phase_totals[i];
        profile->phases[i].runs = totals->runs;
        profile->phases[i].failed = totals->failures > 0;
        finish_times(builder, &profile->phases[i], totals);
        finish_usage(builder, &profile->phases[i], totals);
    }
    if (profile->phase_count)
        qsort(profile->phases, profile->phase_count, sizeof *profile->phases, compare_starts);
}
