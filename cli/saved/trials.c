/* Benchmarks. Their runs are saved exactly, so every figure and verdict is worked out again. */
#include "profile/merge/trials.h"
#include "cli/saved/reader.h"

#include "format/trial.h"
#include "profile/merge/token_figures.h"

#include <limits.h>
#include <math.h>

/* Those that the list lacks are NaN. */
static double *read_values(struct saved_reader *reader, const struct json_value *row,
                           const char *key, size_t count, unsigned flags)
{
    const struct json_value *list = saved_array(reader, row, key);
    double *values = saved_allocate(reader, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = saved_number_of(reader, json_item(list, i), key, flags);
    return values;
}

static void read_runs(struct saved_reader *reader, const struct json_value *row,
                      struct lw_run_series *runs)
{
    size_t count = json_length(saved_array(reader, row, "run_ns"));
    *runs =
        (struct lw_run_series){.count = count,
                               .wall_ns = read_values(reader, row, "run_ns", count, SAVED_REQUIRED),
                               .cpu_ns = read_values(reader, row, "run_cpu_ns", count, 0),
                               .peak_rss = read_values(reader, row, "run_peak_rss_bytes", count, 0),
                               .statuses = read_values(reader, row, "run_exit_status", count, 0),
                               .blocks = saved_allocate(reader, count, sizeof *runs->blocks)};
    const struct json_value *blocks = saved_array(reader, row, "run_blocks");
    for (size_t i = 0; runs->blocks && runs->statuses && i < count; i++) {
        runs->blocks[i] =
            (uint32_t)saved_integer_of(reader, json_item(blocks, i), "run_blocks", SAVED_OR_ZERO);
        if (runs->statuses[i] > INT_MAX)
            saved_refuse(reader, "run_exit_status", "an array of exit statuses");
    }
}

static void read_worker_statuses(struct saved_reader *reader, const struct json_value *list,
                                 struct lw_candidate *candidate)
{
    for (size_t i = 0; i < json_length(list); i++) {
        int64_t status = saved_integer_of(reader, json_item(list, i), "worker_statuses", 0);
        if (status < 0 || status > UINT8_MAX)
            saved_refuse(reader, "worker_statuses", "an array of exit statuses");
        else
            candidate->worker_statuses[status] = true;
    }
}

static void read_candidate(struct saved_reader *reader, const struct json_value *row,
                           struct lw_trial *trial)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_candidate, name, SAVED_REQUIRED),
        SAVED_MEMBER("label", lw_candidate, label, SAVED_OR_NULL),
        SAVED_MEMBER("warmup_runs", lw_candidate, warmup.count, 0),
        SAVED_MEMBER("calls_per_run", lw_candidate, calls_per_run, 0),
        SAVED_MEMBER("abrupt_runs", lw_candidate, abrupt_runs, 0),
        SAVED_MEMBER("abrupt_runs_lack_calls", lw_candidate, abrupt_runs_lack_calls, 0),
        SAVED_MEMBER("unclean_runs", lw_candidate, unclean_runs, 0),
        SAVED_MEMBER("items", lw_candidate, items, SAVED_OR_ZERO)};
    struct lw_candidate *candidate = SAVED_PUSH(reader, trial->candidates, trial->candidate_count);
    if (!candidate)
        return;
    SAVED_FILL(reader, row, candidate, members);
    candidate->label = candidate->label ? candidate->label : candidate->name;
    candidate->calls_per_run += !candidate->calls_per_run;
    read_runs(reader, row, &candidate->runs);
    read_worker_statuses(reader, saved_array(reader, row, "worker_statuses"), candidate);
    if (candidate->unclean_runs > candidate->runs.count)
        saved_refuse(reader, "unclean_runs", "no more than the runs");
    saved_read_tokens(reader, saved_object(reader, row, "tokens"), candidate);
    saved_read_collected(reader, saved_objects(reader, row, "collected"), candidate);
}

static void read_settings(struct saved_reader *reader, const struct json_value *row,
                          struct lw_trial *trial)
{
#define MEMBER(key, field) SAVED_MEMBER(key, lw_trial, field, 0)
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_trial, name, SAVED_OR_NULL),
        SAVED_MEMBER("kind", lw_trial, kind, SAVED_REQUIRED),
        MEMBER("blocks", blocks),
        MEMBER("started_unix_ns", started_ns),
        MEMBER("elapsed_ns", elapsed_ns),
        MEMBER("fixed_runs", fixed_runs),
        MEMBER("fixed_warmup", fixed_warmup),
        MEMBER("min_runs", min_runs),
        MEMBER("max_runs", max_runs),
        MEMBER("budget_ns", budget_ns),
        MEMBER("precision", precision),
        MEMBER("tolerance", tolerance),
        MEMBER("seed", seed),
        MEMBER("collects", collects),
        MEMBER("host", host),
        MEMBER("cpus", cpus),
        MEMBER("quota_cores", quota),
        MEMBER("load", load),
        MEMBER("other_cores", other_cores),
        MEMBER("stolen_cores", stolen_cores),
        MEMBER("throttled_share", throttled_share)};
#undef MEMBER
    static const char *const stops[] = {"runs",   "precision",   "budget",  "max_runs",
                                        "failed", "interrupted", "running", "killed"};
    SAVED_FILL(reader, row, trial, members);
    unsigned stop = SAVED_CHOICE(reader, row, "stop", stops, 0);
    trial->stop = stops[stop];
    trial->is_complete = stop < 4;
    trial->machine_cpus = NAN;
    if (json_is(json_member(row, "quota_cores"), JSON_NULL) &&
        !saved_reason(reader, row, "quota_cores"))
        trial->quota = (struct lw_figure){INFINITY, NULL};
}

void saved_read_trial(struct saved_reader *reader, const struct json_value *row)
{
    struct lw_trial *trial =
        SAVED_PUSH(reader, reader->profile->trials, reader->profile->trial_count);
    if (!trial)
        return;
    read_settings(reader, row, trial);
    const struct json_value *candidates = saved_objects(reader, row, "candidates");
    size_t count = json_length(candidates);
    if (count < 1 || count > LW_MOST_CANDIDATES)
        saved_refuse(reader, "candidates", "an array of 1 to 256 candidates");
    for (size_t i = 0; i < count; i++)
        read_candidate(reader, json_item(candidates, i), trial);
    for (size_t i = 0; i < count && !reader->bad_key && !reader->builder.out_of_memory; i++) {
        lw_finish_candidate(&reader->builder, trial, &trial->candidates[i]);
        if (trial->candidates[i].tokens)
            lw_finish_token_figures(&reader->builder, trial, &trial->candidates[i]);
    }
}
