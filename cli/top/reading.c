#include "cli/top/reading.h"

#include "base/array.h"
#include "os/others.h"
#include "render/document/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *top_job_text(struct top_job *job, const char *text)
{
    const char *kept = lw_strings_keep(&job->paths.strings, text, SIZE_MAX);
    job->out_of_memory |= !kept;
    return kept ? kept : "";
}

void *top_job_push(struct top_job *job, void *array, size_t *count, size_t item_bytes)
{
    void *item = lw_array_push(array, count, item_bytes);
    job->out_of_memory |= !item;
    return item;
}

static struct top_level *find_level(const struct top_file *file, const char *name)
{
    for (size_t i = 0; i < file->level_count; i++)
        if (strcmp(file->levels[i].name, name) == 0)
            return &file->levels[i];
    return NULL;
}

double top_reading_level(const struct top_file *file, const char *name)
{
    const struct top_level *level = find_level(file, name);
    return level ? level->recent : NAN;
}

static void read_level(struct top_job *job, struct top_file *file, const struct lw_series *series)
{
    struct top_level now = {.name = top_job_text(job, series->name),
                            .recent = series->points[series->point_count - 1].mean};
    for (size_t i = 0; i < series->point_count; i++) {
        now.sum += series->points[i].mean * (double)series->points[i].covered_ns;
        now.covered_ns += (double)series->points[i].covered_ns;
    }
    struct top_level *level = find_level(file, now.name);
    if (level && now.covered_ns > level->covered_ns)
        now.recent = fmax(now.sum - level->sum, 0) / (now.covered_ns - level->covered_ns);
    else if (level && now.covered_ns == level->covered_ns)
        now.recent = level->recent;
    if (level || (level = TOP_PUSH(job, file->levels, file->level_count)))
        *level = now;
}

/* The system knows a process of this host best. Otherwise its monitor or launcher may. */
static void read_usage(struct top_file *file, const struct lw_process *seen,
                       struct top_process *process)
{
    struct lw_os_other other;
    if (lw_os_process_key(seen->pid) != seen->key || !lw_os_other_read(seen->pid, &other)) {
        process->cores = fmax(process->cores, top_reading_level(file, "CPU"));
        process->cores = fmax(process->cores, top_reading_level(file, "tree CPU"));
        process->rss = fmax(process->rss, top_reading_level(file, "RSS"));
        process->rss = fmax(process->rss, top_reading_level(file, "tree RSS"));
        return;
    }
    int64_t cpu_ns = other.own.user_ns + other.own.system_ns, now_ns = lw_os_monotonic_ns();
    if (file->cpu_read_ns)
        process->cores = (double)(cpu_ns - file->cpu_ns) / (double)(now_ns - file->cpu_read_ns);
    file->cpu_ns = cpu_ns;
    file->cpu_read_ns = now_ns;
    process->rss = fmin(process->rss, fmax((double)other.memory.rss - seen->recording_bytes, 0));
}

/* A process has several files if it was launched, or holds two copies of the library. */
static void add_process(struct top_job *job, struct top_file *file, const struct lw_process *seen)
{
    uint32_t at = lw_index_get_or_put(&job->processes_by_key, seen->key, job->process_count);
    if (at == job->process_count && TOP_PUSH(job, job->processes, job->process_count))
        job->processes[at] =
            (struct top_process){.pid = seen->pid,
                                 .rank = -1,
                                 .members = seen->state == LW_PROCESS_RUNNING ? 1 : seen->members,
                                 .host = top_job_text(job, seen->host),
                                 .command = top_job_text(job, seen->command),
                                 .state = seen->state,
                                 .calls = NAN,
                                 .cores = NAN,
                                 .rss = NAN};
    job->out_of_memory |= at == LW_NO_INDEX;
    if (job->out_of_memory)
        return;
    struct top_process *process = &job->processes[at];
    process->rank = seen->rank >= 0 ? seen->rank : process->rank;
    process->records |= seen->threads > 0;
    if (seen->state == LW_PROCESS_RUNNING) {
        double calls = file->tallies.calls / job->paths.interval_ns[job->paths.newest] * 1e9;
        process->calls = seen->threads ? fmax(process->calls, 0) + calls : process->calls;
        read_usage(file, seen, process);
    }
}

/* An untimed call has lasted at least as long as it has been watched. */
static double watched_ns(const struct top_job *job, const struct top_file *file,
                         const struct top_thread *now)
{
    for (size_t i = 0; i < file->thread_count; i++) {
        const struct top_thread *before = &file->threads[i];
        if (before->id == now->id && before->path == now->path && before->call == now->call)
            return before->inside_ns + job->paths.interval_ns[job->paths.newest];
    }
    return 0;
}

static double usual_ns(const struct lw_summary *ended)
{
    double p99_ns = lw_summary_quantile(ended, 0.99);
    return isnan(p99_ns) ? ended->max : p99_ns;
}

static void add_threads(struct top_job *job, struct top_file *file,
                        const struct lapwing_profile *profile)
{
    struct top_thread *untimed = NULL;
    size_t untimed_count = 0;
    for (size_t i = 0; i < profile->open_stack_count && !job->out_of_memory; i++) {
        const struct lw_open_stack *stack = &profile->open_stacks[i];
        const struct top_tally *tally = &file->tallies.list[stack->scope];
        struct top_thread thread = {
            .process = lw_index_get(&job->processes_by_key, profile->processes[stack->process].key),
            .id = stack->thread_id,
            .name = top_job_text(job, stack->thread_name),
            .path = tally->path,
            .call = stack->call,
            .is_untimed = isnan(stack->elapsed_ns),
            .inside_ns = stack->elapsed_ns,
            .quiet_ns = stack->quiet_ns,
            .usual_ns = usual_ns(&tally->ended)};
        if (thread.is_untimed && TOP_PUSH(job, untimed, untimed_count)) {
            thread.inside_ns = thread.quiet_ns = watched_ns(job, file, &thread);
            untimed[untimed_count - 1] = thread;
        }
        if (TOP_PUSH(job, job->threads, job->thread_count))
            job->threads[job->thread_count - 1] = thread;
        job->processes[thread.process].has_open_scope = true;
    }
    free(file->threads);
    file->threads = untimed;
    file->thread_count = untimed_count;
}

static double gpu_level(const struct top_file *file, const struct lw_series *live)
{
    return live ? top_reading_level(file, live->name) : NAN;
}

static void add_gpu(struct top_job *job, const struct top_file *file, const struct lw_gpu *gpu)
{
    bool has_ended = job->state == TOP_JOB_ENDED;
    struct top_gpu card = {
        .uuid = top_job_text(job, gpu->uuid),
        .name = top_job_text(job, gpu->name),
        .host = top_job_text(job, gpu->host),
        .index = gpu->index,
        .instance = gpu->instance,
        .utilization =
            has_ended ? gpu->mean_utilization.value : gpu_level(file, gpu->live_utilization),
        .memory = has_ended ? gpu->peak_memory.value : gpu_level(file, gpu->live_memory),
        .total_memory = gpu->total_memory.value,
        .watts = has_ended ? gpu->mean_watts.value : gpu_level(file, gpu->live_watts)};
    for (size_t i = 0; i < job->gpu_count; i++) {
        struct top_gpu *other = &job->gpus[i];
        if (other->uuid != card.uuid ||
            (!*card.uuid && (other->host != card.host || other->index != card.index ||
                             other->instance != card.instance)))
            continue;
        /* Of a card's pollers, some may have ended or stalled. */
        other->memory = fmax(other->memory, card.memory);
        other->utilization = isnan(other->utilization) ? card.utilization : other->utilization;
        other->watts = isnan(other->watts) ? card.watts : other->watts;
        return;
    }
    if (TOP_PUSH(job, job->gpus, job->gpu_count))
        job->gpus[job->gpu_count - 1] = card;
}

static void add_counter(struct top_job *job, const struct lw_counter *seen)
{
    struct top_counter counter = {top_job_text(job, seen->name), seen->last, seen->last_set_ns};
    uint32_t at = job->out_of_memory
                      ? LW_NO_INDEX
                      : lw_index_get_or_put(&job->counters_by_name, lw_strings_id(counter.name),
                                            job->counter_count);
    job->out_of_memory |= at == LW_NO_INDEX;
    if (job->out_of_memory)
        return;
    if (at == job->counter_count ? TOP_PUSH(job, job->counters, job->counter_count) != NULL
                                 : counter.set_ns > job->counters[at].set_ns)
        job->counters[at] = counter;
}

void top_reading_add(struct top_job *job, struct top_file *file,
                     const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->series_count && job->state != TOP_JOB_ENDED; i++)
        read_level(job, file, &profile->series[i]);
    for (size_t i = 0; i < profile->process_count; i++)
        add_process(job, file, &profile->processes[i]);
    add_threads(job, file, profile);
    for (size_t i = 0; i < profile->gpu_count; i++)
        add_gpu(job, file, &profile->gpus[i]);
    for (size_t i = 0; i < profile->counter_count; i++)
        add_counter(job, &profile->counters[i]);
}

static void add_notice(struct top_job *job, const char *text)
{
    if (TOP_PUSH(job, job->notices, job->notice_count))
        job->notices[job->notice_count - 1] = top_job_text(job, text);
}

void top_reading_note(struct top_job *job, const struct lapwing_profile *profile)
{
    job->notice_count = 0;
    for (size_t i = 0; i < profile->barrier_count; i++) {
        const struct lw_barrier *barrier = &profile->barriers[i];
        const struct lw_barrier_participant *late = lw_barrier_straggler(barrier);
        if (!late)
            continue;
        char text[512];
        snprintf(text, sizeof text, "Straggler: %s %" PRId64 " at %.256s, last in %s of the rounds",
                 barrier->of_ranks ? "rank" : "participant", late->id, barrier->name,
                 lw_units_share((double)late->times_last / (double)barrier->rounds).text);
        add_notice(job, text);
    }
    for (size_t i = 0; i < profile->warning_count; i++) {
        const char *code = profile->warnings[i].code; /* A healthy job has these two. */
        if (strcmp(code, "changing") == 0 || strcmp(code, "rounds_dropped") == 0)
            continue;
        add_notice(job, "The recording has warnings: lapwing report shows them");
        break;
    }
}

void top_functions_free(struct top_functions *functions)
{
    free(functions->list);
    lw_index_free(&functions->by_text);
    *functions = (struct top_functions){0};
}

void top_reading_free(struct top_file *file)
{
    top_functions_free(&file->functions);
    top_tallies_free(&file->tallies);
    free(file->threads);
    free(file->levels);
    file->threads = NULL;
    file->levels = NULL;
    file->thread_count = file->level_count = 0;
}
