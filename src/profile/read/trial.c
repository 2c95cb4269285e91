#include "profile/read/trial.h"

#include "format/trial.h"

#include <math.h>

static const char *read_text(struct lw_builder *builder, struct lw_file *file, lw_ref ref,
                             size_t bytes)
{
    const char *text = lw_file_visit(file, ref, bytes);
    return lw_builder_text(builder, text ? text : "", text ? bytes : 0);
}

static bool push_value(struct lw_builder *builder, double **values, size_t count, double value)
{
    double *added = LW_BUILDER_PUSH(builder, *values, count);
    if (added)
        *added = value;
    return added;
}

static bool add_run(struct lw_builder *builder, struct lw_trial *trial, struct lw_trial_run run,
                    double status)
{
    struct lw_candidate *candidate = &trial->candidates[run.candidate];
    bool is_warmup = run.flags & LW_RUN_WARMUP;
    struct lw_run_series *series = is_warmup ? &candidate->warmup : &candidate->runs;
    size_t count = series->count;
    if (!push_value(builder, &series->wall_ns, count, (double)run.wall_ns / run.calls) ||
        !push_value(builder, &series->cpu_ns, count, lw_known(run.cpu_ns) / run.calls) ||
        !push_value(builder, &series->peak_rss, count, lw_known(run.peak_rss)) ||
        !push_value(builder, &series->statuses, count, status))
        return false;
    uint32_t *block = LW_BUILDER_PUSH(builder, series->blocks, series->count);
    if (!block)
        return false;
    *block = run.block;
    candidate->calls_per_run = run.calls;
    if (!is_warmup && run.block >= trial->blocks)
        trial->blocks = run.block + 1U;
    return true;
}

static void read_runs(struct lw_builder *builder, struct lw_file *file, lw_ref ref,
                      struct lw_trial *trial)
{
    for (size_t left = lw_file_list_length(file, ref); left > 0; left--) {
        const struct lw_trial_page *page = lw_file_peek(file, ref, sizeof *page);
        if (!page)
            return;
        /* In this order, so that a page which has a successor is read whole. */
        lw_ref next = LW_ACQUIRE(page->next);
        uint32_t count = LW_ACQUIRE(page->count);
        if (!lw_file_visit(file, ref, sizeof *page + count * sizeof *page->runs))
            return;
        const uint8_t *statuses = page->statuses ? lw_file_peek(file, page->statuses, count) : NULL;
        for (uint32_t i = 0; i < count; i++) {
            struct lw_trial_run run = page->runs[i];
            bool is_sound = run.candidate < trial->candidate_count && run.calls && run.wall_ns >= 0;
            file->missed |= !is_sound;
            if (!is_sound || !add_run(builder, trial, run, statuses ? (double)statuses[i] : NAN))
                return;
        }
        ref = next;
    }
}

static struct lw_figure figure(double value, const char *unknown)
{
    return value >= 0 ? (struct lw_figure){value, NULL} : (struct lw_figure){NAN, unknown};
}

static void read_end(const struct lw_trial_record *record, bool live, struct lw_trial *trial)
{
    static const char *const stops[LW_STOPS] = {[LW_STOP_NONE] = "killed",
                                                [LW_STOP_RUNS] = "runs",
                                                [LW_STOP_PRECISION] = "precision",
                                                [LW_STOP_BUDGET] = "budget",
                                                [LW_STOP_MAX_RUNS] = "max_runs",
                                                [LW_STOP_FAILED] = "failed",
                                                [LW_STOP_INTERRUPTED] = "interrupted"};
    uint32_t stop = LW_ACQUIRE(record->stop);
    stop = stop < LW_STOPS ? stop : LW_STOP_FAILED;
    trial->stop = !stop && live ? "running" : stops[stop];
    trial->is_complete = stop && stop < LW_STOP_FAILED;
    trial->elapsed_ns = figure(stop ? lw_known(record->elapsed_ns) : NAN, "it had not ended");
    if (!stop || record->conditions.watched_ns <= 0) {
        trial->other_cores = trial->stolen_cores = trial->throttled_share =
            figure(NAN, stop ? "no run was timed" : "it had not ended");
        return;
    }
    const struct lw_trial_conditions *seen = &record->conditions;
    const char *no_counters = "the system does not count it";
    trial->watched_ns = (double)seen->watched_ns;
    trial->machine_cpus = lw_known(seen->machine_cpu_ns) / trial->watched_ns;
    trial->other_cores = figure(lw_known(seen->others_cpu_ns) / trial->watched_ns, no_counters);
    trial->stolen_cores = figure(lw_known(seen->stolen_ns) / trial->watched_ns, no_counters);
    trial->throttled_share = figure(lw_known(seen->throttled_ns) / trial->watched_ns,
                                    "the cgroup's CPU counters cannot be read");
}

static struct lw_trial head_of(const struct lw_trial_record *record)
{
    static const char *const kinds[LW_TRIAL_KINDS] = {"callbacks", "commands", "models"};
    const struct lw_trial_settings *settings = &record->settings;
    return (struct lw_trial){.kind = kinds[record->kind % LW_TRIAL_KINDS],
                             .started_ns = (double)record->started_wall_ns,
                             .fixed_runs = settings->runs,
                             .fixed_warmup = settings->warmup,
                             .min_runs = settings->min_runs,
                             .max_runs = settings->max_runs,
                             .seed = settings->seed,
                             .budget_ns = (double)settings->budget_ns,
                             .precision = settings->precision,
                             .tolerance = settings->tolerance,
                             .runs_lost = LW_LOAD(record->runs_lost),
                             .cpus = figure(lw_known(record->cpus), "the system does not say"),
                             .quota =
                                 figure(record->quota, "the cgroup's CPU limits cannot be read"),
                             .load = figure(record->load, "the system does not say")};
}

bool lw_read_trial(struct lw_builder *builder, struct lw_file *file, const void *payload,
                   size_t bytes)
{
    const struct lw_trial_record *record = payload;
    size_t count = bytes >= sizeof *record ? record->candidate_count : 0;
    if (count < 1 || count > LW_MOST_CANDIDATES ||
        bytes < sizeof *record + count * sizeof *record->candidates)
        return false;
    struct lapwing_profile *profile = builder->profile;
    struct lw_trial *trial = LW_BUILDER_PUSH(builder, profile->trials, profile->trial_count);
    if (!trial)
        return true;
    *trial = head_of(record);
    read_end(record, file->live, trial);
    trial->host = lw_builder_text(builder, file->header->host, sizeof file->header->host);
    if (record->name)
        trial->name = read_text(builder, file, record->name, record->name_bytes);
    for (const struct lw_trial_entry *entry = record->candidates;
         entry < record->candidates + count; entry++) {
        struct lw_candidate *candidate =
            LW_BUILDER_PUSH(builder, trial->candidates, trial->candidate_count);
        if (!candidate)
            return true;
        *candidate =
            (struct lw_candidate){.name = read_text(builder, file, entry->name, entry->name_bytes),
                                  .calls_per_run = 1,
                                  .unsettled = LW_LOAD(entry->unsettled),
                                  .items = entry->items,
                                  .idle_ns = (double)LW_LOAD(entry->idle_ns),
                                  .idle_cpu_ns = (double)LW_LOAD(entry->idle_cpu_ns)};
        candidate->label = candidate->name;
    }
    read_runs(builder, file, LW_ACQUIRE(record->first_page), trial);
    return true;
}
