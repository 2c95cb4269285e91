#include "profile/merge/phases.h"

#include "format/level_span.h"
#include "format/rss_span.h"

#include <math.h>
#include <stdlib.h>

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
