#include "render/data/fields.h"

#include "render/data/reasons.h"

#include <math.h>

static void add_places(struct lw_fields *fields, const char *key, double value, double scale,
                       const char *reason)
{
    lw_fields_number(fields, LW_FIELD_REAL, key, round(value * scale) / scale, reason);
}

static void add_measure(struct lw_fields *fields, const char *key, const struct lw_figure *figure)
{
    add_places(fields, key, figure->value, 1e4, figure->unknown);
}

/* A batched call may take under a nanosecond. */
static void add_time(struct lw_fields *fields, const char *key, double ns, const char *reason)
{
    add_places(fields, key, ns, ns < 1e5 ? 1e4 : 1, reason);
}

static void add_count_if(struct lw_fields *fields, const char *key, bool applies, uint64_t count)
{
    if (applies)
        lw_fields_count(fields, key, count);
    else
        lw_fields_none(fields, key, NULL);
}

void lw_fields_of_trial(struct lw_fields *fields, const struct lw_trial *trial)
{
    const char *damaged = "the recording is damaged";
    lw_fields_text(fields, "name", trial->name);
    lw_fields_text(fields, "kind", trial->kind);
    lw_fields_text(fields, "stop", trial->stop);
    lw_fields_count(fields, "blocks", trial->blocks);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "started_unix_ns", trial->started_ns, damaged);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "elapsed_ns", trial->elapsed_ns.value,
                     trial->elapsed_ns.unknown);
    add_count_if(fields, "fixed_runs", trial->fixed_runs, trial->fixed_runs);
    add_count_if(fields, "fixed_warmup", trial->fixed_warmup >= 0, (uint64_t)trial->fixed_warmup);
    lw_fields_count(fields, "min_runs", trial->min_runs);
    lw_fields_count(fields, "max_runs", trial->max_runs);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "budget_ns", trial->budget_ns, damaged);
    lw_fields_number(fields, LW_FIELD_REAL, "precision", trial->precision, damaged);
    lw_fields_number(fields, LW_FIELD_REAL, "tolerance", trial->tolerance, damaged);
    lw_fields_count(fields, "seed", trial->seed);
    lw_fields_text(fields, "host", trial->host);
    add_measure(fields, "cpus", &trial->cpus);
    add_measure(fields, "quota_cores", &trial->quota);
    add_measure(fields, "load", &trial->load);
    add_measure(fields, "other_cores", &trial->other_cores);
    add_measure(fields, "stolen_cores", &trial->stolen_cores);
    add_measure(fields, "throttled_share", &trial->throttled_share);
}

void lw_fields_of_candidate(struct lw_fields *fields, const struct lw_candidate *candidate)
{
    const struct lw_run_figures *time = &candidate->time;
    const char *reason = lw_runs_reason(candidate->runs.count);
    lw_fields_text(fields, "name", candidate->name);
    lw_fields_count(fields, "runs", candidate->runs.count);
    lw_fields_count(fields, "warmup_runs", candidate->warmup.count);
    lw_fields_count(fields, "calls_per_run", candidate->calls_per_run);
    add_time(fields, "min_ns", time->min, reason);
    add_time(fields, "mean_ns", time->mean, reason);
    add_time(fields, "p50_ns", time->p50, reason);
    add_time(fields, "p50_low_ns", candidate->median.low, LW_MEDIAN_INTERVAL_REASON);
    add_time(fields, "p50_high_ns", candidate->median.high, LW_MEDIAN_INTERVAL_REASON);
    add_time(fields, "p90_ns", time->p90, reason);
    add_time(fields, "p99_ns", time->p99, reason);
    add_time(fields, "max_ns", time->max, reason);
    add_time(fields, "cpu_ns", candidate->cpu_ns.value, candidate->cpu_ns.unknown);
    lw_fields_number(fields, LW_FIELD_REAL, "cpu_cores", candidate->cpu_cores.value,
                     candidate->cpu_cores.unknown);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "peak_rss_bytes", candidate->peak_rss.value,
                     candidate->peak_rss.unknown);
    lw_fields_number(fields, LW_FIELD_REAL, "items", candidate->items > 0 ? candidate->items : NAN,
                     NULL);
    lw_fields_number(fields, LW_FIELD_REAL, "items_per_second", candidate->items_per_second.value,
                     candidate->items_per_second.unknown);
}

void lw_fields_of_failures(struct lw_fields *fields, const struct lw_candidate *candidate)
{
    add_count_if(fields, "failed_runs", candidate->has_statuses, candidate->failed_runs);
}

void lw_fields_of_ratio(struct lw_fields *fields, const struct lw_trial *trial,
                        const struct lw_candidate *candidate)
{
    const struct lw_candidate *base = &trial->candidates[0];
    static const struct lw_ratio none = {LW_VERDICT_INCONCLUSIVE, NAN, NAN, NAN, NAN};
    bool tokens_differ = base->tokens && candidate->tokens &&
                         !lw_tokens_are_as_many(base->tokens, candidate->tokens);
    const struct lw_ratio *ratio = tokens_differ ? &none : &candidate->ratio;
    const char *no_peak =
        candidate->peak_rss.unknown ? candidate->peak_rss.unknown : base->peak_rss.unknown;
    const char *unlike =
        candidate->ends_differently ? "the two did not exit with the same statuses" : NULL;
    double peak = unlike ? NAN : candidate->peak_rss.value;
    no_peak = unlike ? unlike : no_peak;
    unlike = tokens_differ ? "the runs have different numbers of tokens" : unlike;
    const char *no_interval = unlike ? unlike : LW_RATIO_INTERVAL_REASON;
    size_t first = fields->count;
    lw_fields_text(fields, "base", base->name);
    lw_fields_text(fields, "verdict", lw_verdict_name(ratio->verdict));
    add_places(fields, "ratio", ratio->ratio, 1e9, unlike ? unlike : "no round has finished");
    add_places(fields, "low", ratio->low, 1e9, no_interval);
    add_places(fields, "high", ratio->high, 1e9, no_interval);
    add_places(fields, "confidence", 1 - lw_alpha_among(trial->candidate_count), 1e6, NULL);
    lw_fields_number(fields, LW_FIELD_REAL, "tolerance", trial->tolerance,
                     "the recording is damaged");
    lw_fields_count(fields, "rounds", candidate->pairs);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "runs_needed", ratio->runs_needed,
                     ratio->verdict == LW_VERDICT_INCONCLUSIVE ? no_interval : NULL);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "peak_rss_change_bytes", peak - base->peak_rss.value,
                     no_peak);
    add_places(fields, "peak_rss_ratio", peak / base->peak_rss.value, 1e6,
               no_peak ? no_peak : "the first candidate's peak is 0");
    for (size_t i = first; candidate == base && i < fields->count; i++)
        fields->list[i] = (struct lw_field){fields->list[i].key, LW_FIELD_NONE, .text = NULL};
}
