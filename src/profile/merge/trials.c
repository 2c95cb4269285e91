#include "profile/merge/trials.h"

#include "format/public.h"
#include "profile/merge/trial_warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_RUN "no run has finished"

static struct lw_figure figure(double value, const char *unknown)
{
    return isfinite(value) ? (struct lw_figure){value, NULL} : (struct lw_figure){NAN, unknown};
}

static double sum_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static const char *cpu_reason(const struct lw_run_series *runs)
{
    return runs->count ? "the runs' CPU time was not measured" : NO_RUN;
}

static struct lw_figure cores_of(const struct lw_run_series *runs)
{
    return figure(sum_of(runs->cpu_ns, runs->count) / sum_of(runs->wall_ns, runs->count),
                  cpu_reason(runs));
}

static const char *peak_reason(const struct lw_trial *trial, const struct lw_run_series *runs)
{
    if (runs->count == 0)
        return NO_RUN;
    if (strcmp(trial->kind, "callbacks") == 0)
        return "callbacks share their process's memory";
    if (strcmp(trial->kind, "commands") == 0)
        return "too small to tell from the process that started it, which has about 1 MiB";
    return "the runs' own peaks could not be measured";
}

/* A worker's runs share its process, so each block then gives one peak: its highest. */
static double typical_peak(struct lw_builder *builder, const struct lw_trial *trial,
                           const struct lw_run_series *runs)
{
    bool by_block = strcmp(trial->kind, "models") == 0;
    double *peaks = malloc((runs->count + 1) * sizeof *peaks);
    size_t count = 0, last = 0;
    for (size_t i = 0; peaks && i < runs->count; i++) {
        if (isnan(runs->peak_rss[i]))
            continue;
        if (by_block && count && runs->blocks[i] == runs->blocks[last])
            peaks[count - 1] = fmax(peaks[count - 1], runs->peak_rss[i]);
        else
            peaks[count++] = runs->peak_rss[i];
        last = i;
    }
    double median = NAN;
    builder->out_of_memory |= !peaks || !lw_quantile(peaks, count, 0.5, &median);
    free(peaks);
    return median;
}

static void review_statuses(struct lw_candidate *candidate, const struct lw_run_series *base)
{
    const struct lw_run_series *runs = &candidate->runs;
    for (size_t i = 0; i < runs->count; i++) {
        double status = runs->statuses[i];
        candidate->has_statuses |= !isnan(status);
        if (status > 0 && candidate->failed_runs++ == 0)
            candidate->failure_status = (int)status;
        candidate->ends_differently |= i < base->count && islessgreater(status, base->statuses[i]);
    }
}

void lw_finish_candidate(struct lw_builder *builder, const struct lw_trial *trial,
                         struct lw_candidate *candidate)
{
    const struct lw_run_series *runs = &candidate->runs, *base = &trial->candidates[0].runs;
    struct lw_estimate ratio = {NAN, NAN, NAN};
    review_statuses(candidate, base);
    builder->out_of_memory |=
        !lw_times_summarize(runs->wall_ns, runs->count, &candidate->time) ||
        !lw_median_interval(lw_run_observations(runs), LW_ALPHA, &candidate->median) ||
        (runs != base && !candidate->ends_differently &&
         !lw_estimate_paired_ratio(lw_run_observations(base), lw_run_observations(runs), &ratio));
    candidate->pairs = runs->count < base->count ? runs->count : base->count;
    candidate->ratio = lw_ratio_judge(ratio, candidate->pairs, trial->tolerance,
                                      lw_alpha_among(trial->candidate_count));
    candidate->cpu_ns =
        figure(sum_of(runs->cpu_ns, runs->count) / (double)runs->count, cpu_reason(runs));
    candidate->cpu_cores = cores_of(runs);
    candidate->peak_rss = figure(typical_peak(builder, trial, runs), peak_reason(trial, runs));
    candidate->items_per_second = candidate->items > 0
                                      ? figure(candidate->items * 1e9 / candidate->time.p50,
                                               runs->count ? "the runs took no time" : NO_RUN)
                                      : (struct lw_figure){NAN, NULL};
}

static bool has_recorded_phase(const struct lapwing_profile *profile, const char *name,
                               const char *candidate)
{
    for (size_t i = 0; i < profile->phase_count && !profile->phases[i].of_trial; i++) {
        const struct lw_phase *phase = &profile->phases[i];
        if (phase->candidate == candidate && strcmp(phase->name, name) == 0)
            return true;
    }
    return false;
}

static void add_phase(struct lw_builder *builder, const struct lw_trial *trial,
                      const struct lw_candidate *candidate, bool is_warmup)
{
    struct lapwing_profile *profile = builder->profile;
    const char *name = is_warmup ? "warmup" : "execute";
    const struct lw_run_series *runs = is_warmup ? &candidate->warmup : &candidate->runs;
    if ((is_warmup && !runs->count) || has_recorded_phase(profile, name, candidate->label))
        return;
    struct lw_phase *phase = LW_BUILDER_PUSH(builder, profile->phases, profile->phase_count);
    if (!phase)
        return;
    struct lw_figure none = {NAN, LW_TRIAL_LEVEL_REASON};
    struct lw_phase_level level = {none, none, none, false};
    *phase = (struct lw_phase){.name = name,
                               .candidate = candidate->label,
                               .of_trial = true,
                               .runs = runs->count,
                               .run_ns = calloc(runs->count + 1, sizeof *phase->run_ns),
                               .cpu_cores = cores_of(runs),
                               .start_rss = none,
                               .end_rss = none,
                               .hwm = level,
                               .pss = level,
                               .gpu = level,
                               .started_ns = trial->started_ns};
    double peak = NAN;
    for (size_t i = 0; phase->run_ns && i < runs->count; i++) {
        phase->run_ns[phase->kept_runs++] = lw_public_integer(runs->wall_ns[i]);
        peak = fmax(peak, runs->peak_rss[i]);
    }
    phase->peak_rss = figure(peak, peak_reason(trial, runs));
    phase->peak_rss_method = isnan(peak) ? LAPWING_PEAK_UNKNOWN : LAPWING_PEAK_EXACT;
    builder->out_of_memory |=
        !phase->run_ns || !lw_times_summarize(runs->wall_ns, runs->count, &phase->time);
}

static int compare_starts(const void *left, const void *right)
{
    const struct lw_trial *a = left;
    const struct lw_trial *b = right;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

void lw_finish_trials(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (profile->trial_count)
        qsort(profile->trials, profile->trial_count, sizeof *profile->trials, compare_starts);
    for (size_t at = 0; at < profile->trial_count && !builder->out_of_memory; at++) {
        struct lw_trial *trial = &profile->trials[at];
        for (size_t i = 0; i < trial->candidate_count; i++) {
            lw_finish_candidate(builder, trial, &trial->candidates[i]);
            add_phase(builder, trial, &trial->candidates[i], true);
            add_phase(builder, trial, &trial->candidates[i], false);
        }
        lw_warn_of_trial(builder, trial);
    }
}
