#include "cli/top/job.h"

#include "cli/top/reading.h"
#include "cli/top/samples.h"
#include "cli/top/waits.h"
#include "format/shared_file.h"
#include "os/output_folder.h"
#include "profile/load.h"
#include "profile/read/folder.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Barriers need all the files merged, which gets only one part in this many of the time. */
#define MERGE_COST_FACTOR 50

static const struct lw_load_choice steady = {.steady = true, .without_scope_stats = true};
static const struct lw_load_choice whole_run = {.without_scope_stats = true};

struct refresh {
    struct top_job *job;
    const char *recording;
    double interval_ns;
    int64_t earlier_wall_ns;     /* Of the refresh before, or 0. */
    double tree_cores, tree_rss; /* The launchers' sums. */
    double started_ns;           /* Of the oldest process that is running. */
    bool goes_on;                /* Some process was running at the refresh before, too. */
};

static double add_known(double sum, double more)
{
    return isnan(more) ? sum : fmax(sum, 0) + more;
}

/* A file's first reading is only a baseline, unless its process began while it was watched. */
static void take_difference(struct refresh *refresh, struct top_file *file,
                            struct lapwing_profile *profile)
{
    struct top_job *job = refresh->job;
    const struct lw_process *process = profile->processes;
    bool is_new = refresh->earlier_wall_ns &&
                  process->started_ns > (double)refresh->earlier_wall_ns - refresh->interval_ns;
    double since_reset_ns = process->reset_wall_ns == file->reset_wall_ns
                                ? NAN
                                : (double)(lw_os_wall_ns() - process->reset_wall_ns);
    int64_t now_ns = lw_os_monotonic_ns();
    struct top_gap gap = {file->was_read ? (double)(now_ns - file->read_ns) : refresh->interval_ns,
                          since_reset_ns};
    file->read_ns = now_ns;
    struct top_tallies now;
    bool fits = top_tallies_take(&now, &job->paths, profile);
    if (fits && (file->was_read || is_new))
        fits = top_tallies_add_growth(&job->paths, profile, &now, &file->tallies, gap);
    job->out_of_memory |= !fits;
    top_tallies_free(&file->tallies);
    file->tallies = now;
    file->was_read = true;
    file->reset_wall_ns = process->reset_wall_ns;
    file->process_key = process->key;
    file->earlier_processes = process->members - 1;
    file->rank = process->rank;
    file->is_final = process->state != LW_PROCESS_RUNNING;
}

/* A file of samples that is new since the last refresh has gained all that it holds. */
static void take_samples(struct refresh *refresh, struct top_file *file,
                         const struct lw_stacks *stacks)
{
    int64_t now_ns = lw_os_monotonic_ns();
    bool is_new = file->first_listed_in > 1 && file->first_listed_in == file->listed_in;
    double gap_ns = file->sampled_ns ? (double)(now_ns - file->sampled_ns)
                    : is_new         ? refresh->interval_ns
                                     : NAN;
    file->sampled_ns = now_ns;
    file->is_spent = !stacks->all.is_live;
    if (file->is_spent)
        top_functions_free(&file->functions);
    else
        top_samples_add(refresh->job, file, stacks, gap_ns);
}

/* Such a file goes on when its process has ended. */
static bool is_shared(const char *path)
{
    return lw_is_shared_file(lw_os_output_file_name(path));
}

static void read_file(struct refresh *refresh, struct top_file *file, const char *path)
{
    struct top_job *job = refresh->job;
    struct lapwing_profile *profile;
    if (lw_profile_load_chosen(path, steady, &profile, &job->problem) != 0)
        return;
    if (profile->process_count && profile->processes->state == LW_PROCESS_RUNNING) {
        refresh->started_ns = fmin(refresh->started_ns, profile->started_ns);
        refresh->goes_on |= file->was_read;
    }
    if (profile->process_count)
        take_difference(refresh, file, profile);
    if (profile->stacks.sampling_count)
        take_samples(refresh, file, &profile->stacks);
    if (file->is_final && !is_shared(path))
        top_reading_free(file);
    else if (!file->is_final && !job->out_of_memory)
        top_reading_add(job, file, profile);
    refresh->tree_cores = add_known(refresh->tree_cores, top_reading_level(file, "tree CPU"));
    refresh->tree_rss = add_known(refresh->tree_rss, top_reading_level(file, "tree RSS"));
    lw_profile_free(profile);
}

static void visit_path(struct refresh *refresh, const char *path)
{
    struct top_job *job = refresh->job;
    const char *kept = top_job_text(job, path);
    uint32_t at = job->out_of_memory ? LW_NO_INDEX
                                     : lw_index_get_or_put(&job->files_by_name, lw_strings_id(kept),
                                                           job->file_count);
    job->out_of_memory |= at == LW_NO_INDEX;
    if (job->out_of_memory ||
        (at == job->file_count && !TOP_PUSH(job, job->files, job->file_count)))
        return;
    struct top_file *file = &job->files[at];
    file->first_listed_in = file->listed_in ? file->first_listed_in : job->refreshes;
    file->listed_in = job->refreshes;
    if (!(file->is_final || file->is_spent) || is_shared(path))
        read_file(refresh, file, path);
}

static bool visit_name(const char *name, void *context)
{
    struct refresh *refresh = context;
    char path[2 * LW_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", refresh->recording, name);
    if (lw_is_recording_file(name))
        visit_path(refresh, path);
    return !refresh->job->out_of_memory;
}

static void clear_lists(struct top_job *job)
{
    job->process_count = job->thread_count = job->gpu_count = job->counter_count = 0;
    lw_index_free(&job->processes_by_key);
    lw_index_free(&job->counters_by_name);
    job->ended_count = job->ended_rank_count = job->stack_count = 0;
    top_functions_free(&job->functions);
}

static void count_ended(struct top_job *job)
{
    struct lw_index ended = {0};
    for (size_t i = 0; i < job->file_count; i++) {
        struct top_file *file = &job->files[i];
        job->ended_count += file->listed_in == job->refreshes ? file->earlier_processes : 0;
        if (file->listed_in == job->refreshes && file->is_final &&
            lw_index_get(&job->processes_by_key, file->process_key) == LW_NO_INDEX)
            lw_index_get_or_put(&ended, file->process_key, i);
    }
    job->ended_count += ended.count;
    lw_index_free(&ended);
}

static void list_ended_ranks(struct top_job *job)
{
    struct lw_index seen = {0};
    for (size_t i = 0; i < job->process_count; i++)
        lw_index_get_or_put(&seen, (uint64_t)job->processes[i].rank, 0);
    for (size_t i = 0; i < job->file_count; i++) {
        const struct top_file *file = &job->files[i];
        if (file->is_final && file->rank >= 0 &&
            lw_index_get_or_put(&seen, (uint64_t)file->rank, i + 1) == i + 1 &&
            TOP_PUSH(job, job->ended_ranks, job->ended_rank_count))
            job->ended_ranks[job->ended_rank_count - 1] = file->rank;
    }
    lw_index_free(&seen);
}

static void settle_running(struct top_job *job, const struct refresh *refresh)
{
    job->cores = job->rss = NAN;
    for (uint32_t i = 0; i < job->process_count; i++) {
        const struct top_process *process = &job->processes[i];
        job->cores = add_known(job->cores, process->cores);
        job->rss = add_known(job->rss, process->rss);
        if (process->records && !process->has_open_scope &&
            TOP_PUSH(job, job->threads, job->thread_count))
            job->threads[job->thread_count - 1] = (struct top_thread){
                .process = i, .name = "", .path = LW_NO_INDEX, .inside_ns = NAN, .quiet_ns = NAN};
    }
    /* A launcher also sees the processes that record nothing, but not those on other hosts. */
    job->cores = fmax(job->cores, refresh->tree_cores);
    job->rss = fmax(job->rss, refresh->tree_rss);
    job->started_ns = fmin(refresh->goes_on ? job->started_ns : NAN, refresh->started_ns);
    job->wall_ns = fmax((double)job->read_wall_ns - job->started_ns, 0);
    count_ended(job);
    list_ended_ranks(job);

    struct lapwing_profile *merged;
    struct lw_load_error ignored;
    int64_t from_ns = lw_os_monotonic_ns();
    if (from_ns < job->merge_due_ns ||
        lw_profile_load_chosen(refresh->recording, steady, &merged, &ignored) != 0)
        return;
    top_reading_note(job, merged);
    top_waits_renew(job, merged, from_ns);
    lw_profile_free(merged);
    job->merge_due_ns = from_ns + MERGE_COST_FACTOR * (lw_os_monotonic_ns() - from_ns);
}

static void settle_ended(struct top_job *job, const char *recording)
{
    struct lapwing_profile *profile;
    top_paths_forget_work(&job->paths);
    clear_lists(job);
    job->state = TOP_JOB_AWAITED;
    if (lw_profile_load_chosen(recording, whole_run, &profile, &job->problem) != 0)
        return;
    job->state = TOP_JOB_ENDED;
    job->wall_ns = profile->usage.wall_ns.value;
    job->cores = profile->usage.cpu_cores.value;
    job->wall_is_lower_bound = profile->usage.wall_is_lower_bound;
    job->cpu_is_lower_bound = profile->usage.cpu_is_lower_bound;
    job->rss = profile->usage.peak_rss.value;
    top_paths_begin_interval(&job->paths, job->wall_ns);
    struct top_file whole = {0};
    job->out_of_memory |=
        !top_tallies_take(&whole.tallies, &job->paths, profile) ||
        !top_tallies_add_growth(&job->paths, profile, &whole.tallies, &(struct top_tallies){0},
                                (struct top_gap){job->wall_ns, NAN});
    if (!job->out_of_memory)
        top_reading_add(job, &whole, profile);
    if (profile->stacks.sampling_count)
        top_samples_add(job, &whole, &profile->stacks, job->wall_ns);
    top_reading_note(job, profile);
    top_waits_renew(job, profile, job->read_ns);
    top_reading_free(&whole);
    lw_profile_free(profile);
}

/* Whether a file has come since the job was seen to end, as with `lapwing run --append`. */
static bool note_if_new(const char *name, void *context)
{
    struct refresh *refresh = context;
    struct top_job *job = refresh->job;
    char path[2 * LW_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", refresh->recording, name);
    const char *kept = lw_is_recording_file(name) ? top_job_text(job, path) : "";
    uint32_t at = *kept ? lw_index_get(&job->files_by_name, lw_strings_id(kept)) : LW_NO_INDEX;
    struct lapwing_profile *profile;
    if (!*kept || (at != LW_NO_INDEX && (job->files[at].is_final || job->files[at].is_spent)) ||
        lw_profile_load(path, &profile, &job->problem) != 0)
        return true;
    job->state = profile->process_count ? TOP_JOB_AWAITED : TOP_JOB_ENDED;
    lw_profile_free(profile);
    return job->state == TOP_JOB_ENDED;
}

bool top_job_refresh(struct top_job *job, const char *recording)
{
    int64_t now_ns = lw_os_monotonic_ns();
    struct refresh refresh = {.job = job,
                              .recording = recording,
                              .interval_ns = job->refreshes ? (double)(now_ns - job->read_ns) : 0,
                              .earlier_wall_ns = job->read_wall_ns,
                              .tree_cores = NAN,
                              .tree_rss = NAN,
                              .started_ns = NAN};
    job->read_ns = now_ns;
    job->read_wall_ns = lw_os_wall_ns();
    if (job->state == TOP_JOB_ENDED)
        lw_os_output_visit(recording, note_if_new, &refresh);
    if (job->state == TOP_JOB_ENDED)
        return !job->out_of_memory;
    if (job->state == TOP_JOB_AWAITED) {
        top_paths_forget_work(&job->paths);
        job->started_ns = NAN;
        top_job_hasten_merge(job);
    }
    job->refreshes++;
    top_paths_begin_interval(&job->paths, refresh.interval_ns);
    clear_lists(job);
    if (lw_os_output_visit(recording, visit_name, &refresh) == ENOTDIR)
        visit_path(&refresh, recording);
    if (job->process_count) {
        job->state = TOP_JOB_RUNNING;
        settle_running(job, &refresh);
    } else {
        settle_ended(job, recording);
    }
    top_samples_find_scopes(job);
    return !job->out_of_memory;
}

void top_job_hasten_merge(struct top_job *job)
{
    job->merge_due_ns = 0;
}

void top_job_free(struct top_job *job)
{
    for (size_t i = 0; i < job->file_count; i++)
        top_reading_free(&job->files[i]);
    free(job->files);
    free(job->processes);
    free(job->threads);
    free(job->stacks);
    top_functions_free(&job->functions);
    free(job->gpus);
    free(job->counters);
    free(job->waits);
    free(job->ended_ranks);
    free((void *)job->notices);
    lw_index_free(&job->files_by_name);
    lw_index_free(&job->processes_by_key);
    lw_index_free(&job->counters_by_name);
    top_paths_free(&job->paths);
}
