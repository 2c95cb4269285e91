/* Merges the files of one process, and what its launcher saw, into one entry. */
#include "profile/merge/builder.h"

#include <math.h>
#include <stdlib.h>

static void note_job(struct lw_process *process, struct lw_process_notes *notes,
                     const struct lw_header *header)
{
    if (header->rank < 0 || header->rank > INT32_MAX)
        return;
    process->rank = header->rank;
    notes->job_key = header->job_key;
    notes->job_size = header->job_size;
    notes->job_launcher = header->job_launcher;
}

uint32_t lw_place_process(struct lw_builder *builder, const struct lw_header *header, uint64_t key,
                          int64_t pid)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_keyed_array processes = {&builder->processes,         &profile->process_count,
                                       (void *)&profile->processes, (void *)&builder->process_notes,
                                       sizeof *profile->processes,  sizeof *builder->process_notes};
    bool is_new;
    uint32_t at = lw_builder_place(builder, processes, key, &is_new);
    if (!is_new)
        return at;
    profile->processes[at] =
        (struct lw_process){.pid = pid,
                            .rank = -1,
                            .members = 1,
                            .command = "",
                            .host = lw_builder_text(builder, header->host, sizeof header->host),
                            .state = LW_PROCESS_VANISHED,
                            .exit_status = -1,
                            .started_ns = NAN,
                            .key = key};
    builder->process_notes[at] = (struct lw_process_notes){.ended_ns = NAN,
                                                           .recorded_from_ns = NAN,
                                                           .recorded_until_ns = NAN,
                                                           .peak_rss = NAN,
                                                           .kernel_peak_rss = NAN,
                                                           .whole_cpu_ns = NAN,
                                                           .sampled_cpu_ns = NAN,
                                                           .sampled_peak_rss = NAN,
                                                           .rank = LW_NO_INDEX};
    note_job(&profile->processes[at], &builder->process_notes[at], header);
    return at;
}

static double known(int64_t bytes)
{
    return bytes >= 0 ? (double)bytes : NAN;
}

/* A process's own report leaves out those that had its file before it. */
static uint64_t earlier_processes(const struct lw_file *file)
{
    return file->shared && !file->own ? LW_LOAD(file->shared->earlier) : 0;
}

static void add_earlier_processes(struct lw_process *process, struct lw_process_notes *notes,
                                  const struct lw_file *file)
{
    const struct lw_shared_file *shared = file->shared;
    if (file->own) {
        process->started_ns = (double)shared->joined.wall_ns;
        return;
    }
    process->members += earlier_processes(file);
    notes->has_usage &= !LW_LOAD(shared->unmeasured);
    notes->cpu_ns += (double)LW_LOAD(shared->cpu_ns);
    notes->whole_cpu_ns += (double)LW_LOAD(shared->cpu_ns);
    notes->peak_rss = fmax(notes->peak_rss, known(LW_LOAD(shared->peak_rss)));
}

uint32_t lw_read_process(struct lw_builder *builder, const struct lw_file *file)
{
    static const char *const clocks[] = {"monotonic", "tsc", "cntvct"};
    const struct lw_header *header = file->header;
    uint64_t key = earlier_processes(file) ? header->file_id : header->process_key;
    uint32_t at = lw_place_process(builder, header, key, header->pid);
    if (at == LW_NO_INDEX)
        return at;
    struct lw_process *process = &builder->profile->processes[at];
    struct lw_process_notes *notes = &builder->process_notes[at];
    bool exited = LW_ACQUIRE(header->exited);
    process->clock = clocks[header->clock % (sizeof clocks / sizeof *clocks)];
    builder->least_cpu_interval_ns =
        fmax(builder->least_cpu_interval_ns, (double)header->least_cpu_interval_ns);
    process->recording_bytes += (double)LW_LOAD(header->own_bytes);
    if (LW_LOAD(header->reset_wall_ns) > process->reset_wall_ns)
        process->reset_wall_ns = LW_LOAD(header->reset_wall_ns);
    note_job(process, notes, header);
    if (!notes->is_launched) {
        process->started_ns = fmin(process->started_ns, (double)header->started.wall_ns);
        if (exited || (file->live && process->state != LW_PROCESS_EXITED))
            process->state = exited ? LW_PROCESS_EXITED : LW_PROCESS_RUNNING;
    }
    if (exited || file->own) {
        notes->has_usage = true;
        notes->cpu_ns = fmax(notes->cpu_ns, (double)LW_LOAD(header->cpu_ns));
        notes->whole_cpu_ns = fmax(notes->whole_cpu_ns,
                                   known(header->cpu_before_ns) + known(LW_LOAD(header->cpu_ns)));
    }
    notes->peak_rss = fmax(notes->peak_rss, known(LW_LOAD(header->peak_rss)));
    notes->kernel_peak_rss = fmax(notes->kernel_peak_rss, known(LW_LOAD(header->kernel_peak_rss)));
    notes->family_key = header->family_key;
    notes->parent_pid = LW_LOAD(header->parent_pid);
    if (file->shared)
        add_earlier_processes(process, notes, file);
    return at;
}

double lw_watched_cpu_ns(const struct lw_process_notes *notes)
{
    if (notes->is_launched && notes->command.own_cpu_ns > 0)
        return (double)notes->command.own_cpu_ns;
    return fmax(notes->whole_cpu_ns, notes->sampled_cpu_ns);
}

/* The kernel's figures are of the whole tree. They stand for a command that had no child, and for
 * one that was never measured by itself, such as a benchmark. */
static void settle_command(struct lw_process *process, const struct lw_process_notes *notes)
{
    const struct lw_command_totals *tree = &notes->command;
    if (tree->own_cpu_ns <= 0)
        process->cpu_ns = known(tree->user_ns) + known(tree->system_ns);
    if (tree->own_cpu_ns > 0 && !(tree->flags & LW_COMMAND_ALONE))
        return;
    if (known(tree->kernel_peak_rss) > process->recording_bytes) {
        process->peak_rss =
            fmax(known(tree->kernel_peak_rss) - process->recording_bytes, notes->peak_rss);
        process->peak_is_lower_bound = false;
    }
}

static void settle_usage(struct lw_process *process, const struct lw_process_notes *notes,
                         bool was_watched)
{
    process->wall_ns =
        notes->ended_ns >= process->started_ns ? notes->ended_ns - process->started_ns : NAN;
    if (notes->has_usage) {
        process->cpu_ns = was_watched ? lw_watched_cpu_ns(notes) : notes->cpu_ns;
        process->peak_rss = notes->peak_rss;
        return;
    }
    bool has_ended = process->state != LW_PROCESS_RUNNING;
    process->cpu_ns = lw_watched_cpu_ns(notes);
    process->peak_rss =
        isnan(notes->sampled_peak_rss) ? NAN : fmax(notes->sampled_peak_rss, notes->peak_rss);
    bool ran_exit_handlers = !isnan(notes->whole_cpu_ns); /* Earlier forks in its file did not. */
    process->wall_is_lower_bound =
        has_ended && !notes->is_launched && !ran_exit_handlers && !isnan(process->wall_ns);
    process->cpu_is_lower_bound = has_ended && !notes->is_launched && !isnan(process->cpu_ns);
    process->peak_is_lower_bound = has_ended && !isnan(process->peak_rss);
    if (notes->is_launched)
        settle_command(process, notes);
}

/* Workers normally skip their exit handlers. That is abrupt only in the middle of a scope. */
static void end_workers(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        bool is_worker = !notes->launcher_file_id && (notes->is_fork || profile->tree.was_watched);
        if (is_worker && profile->processes[i].state == LW_PROCESS_VANISHED)
            profile->processes[i].state = LW_PROCESS_ENDED;
    }
    for (size_t i = 0; i < profile->open_stack_count; i++) {
        struct lw_process *process = &profile->processes[profile->open_stacks[i].process];
        if (process->state == LW_PROCESS_ENDED)
            process->state = LW_PROCESS_VANISHED;
    }
}

struct numbered_process {
    struct lw_process process;
    struct lw_process_notes notes;
    uint32_t old_index;
};

static int compare_starts(const void *left, const void *right)
{
    const struct lw_process *a = left;
    const struct lw_process *b = right;
    if (a->started_ns != b->started_ns)
        return a->started_ns < b->started_ns ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static int compare_stacks(const void *left, const void *right)
{
    const struct lw_open_stack *a = left;
    const struct lw_open_stack *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->thread_id > b->thread_id) - (a->thread_id < b->thread_id);
}

static void reorder(struct lw_builder *builder, struct numbered_process *sorted,
                    uint32_t *new_index)
{
    struct lapwing_profile *profile = builder->profile;
    for (uint32_t i = 0; i < profile->process_count; i++)
        sorted[i] = (struct numbered_process){profile->processes[i], builder->process_notes[i], i};
    qsort(sorted, profile->process_count, sizeof *sorted, compare_starts);
    for (uint32_t i = 0; i < profile->process_count; i++) {
        profile->processes[i] = sorted[i].process;
        builder->process_notes[i] = sorted[i].notes;
        new_index[sorted[i].old_index] = i;
        profile->processes[i].is_command = sorted[i].notes.launcher_file_id != 0;
        settle_usage(&profile->processes[i], &sorted[i].notes, profile->tree.was_watched);
    }
    for (size_t i = 0; i < profile->open_stack_count; i++)
        profile->open_stacks[i].process = new_index[profile->open_stacks[i].process];
    for (size_t i = 0; i < profile->source_count; i++)
        profile->sources[i].process = new_index[profile->sources[i].process];
    for (size_t i = 0; i < profile->phase_count; i++) {
        struct lw_phase_stretch *stretches = profile->phases[i].stretches;
        for (size_t j = 0; j < profile->phases[i].stretch_count; j++)
            stretches[j].process = new_index[stretches[j].process];
    }
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].process != LW_NO_INDEX)
            profile->series[i].process = new_index[profile->series[i].process];
    for (size_t i = 0; i < profile->stat_count; i++)
        for (size_t j = 0; j < profile->stats[i].thread_count; j++)
            profile->stats[i].threads[j].process = new_index[profile->stats[i].threads[j].process];
    if (profile->open_stack_count)
        qsort(profile->open_stacks, profile->open_stack_count, sizeof *profile->open_stacks,
              compare_stacks);
}

void lw_order_processes(struct lw_builder *builder)
{
    end_workers(builder);
    size_t count = builder->profile->process_count;
    struct numbered_process *sorted = calloc(count + 1, sizeof *sorted);
    uint32_t *new_index = calloc(count + 1, sizeof *new_index);
    if (sorted && new_index)
        reorder(builder, sorted, new_index);
    else
        builder->out_of_memory = true;
    free(sorted);
    free(new_index);
}

/* A program may end its own workers with a signal, as a pool does. Nobody asks for a crash. */
bool lw_process_is_unclean(const struct lw_process *process)
{
    enum {
        TERMINATED = 15 /* SIGTERM, on every system that records a signal. */
    };
    if (process->state == LW_PROCESS_KILLED)
        return process->is_command || process->signal != TERMINATED;
    return process->exit_status > 0 || process->state == LW_PROCESS_RUNNING ||
           process->state == LW_PROCESS_VANISHED;
}
