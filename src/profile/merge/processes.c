#include "profile/merge/processes.h"

#include <math.h>
#include <stdlib.h>

double lw_watched_cpu_ns(const struct lw_process_notes *notes)
{
    if (notes->is_launched && notes->command.own_cpu_ns > 0)
        return (double)notes->command.own_cpu_ns;
    return fmax(notes->whole_cpu_ns, notes->polled_cpu_ns);
}

/* The kernel's figures are of the whole tree. They stand for a command that had no child, and for
 * one that was never measured by itself, such as a benchmark. */
static void settle_command(struct lw_process *process, const struct lw_process_notes *notes)
{
    const struct lw_command_totals *tree = &notes->command;
    if (tree->own_cpu_ns <= 0)
        process->cpu_ns = lw_known(tree->user_ns) + lw_known(tree->system_ns);
    if (tree->own_cpu_ns > 0 && !(tree->flags & LW_COMMAND_ALONE))
        return;
    if (lw_known(tree->kernel_peak_rss) > process->recording_bytes) {
        process->peak_rss =
            fmax(lw_known(tree->kernel_peak_rss) - process->recording_bytes, notes->peak_rss);
        process->peak_is_lower_bound = false;
    }
}

static void settle_usage(struct lw_process *process, const struct lw_process_notes *notes,
                         bool was_watched)
{
    process->wall_ns =
        notes->ended_ns >= process->started_ns ? notes->ended_ns - process->started_ns : NAN;
    if (notes->is_written)
        process->wall_ns = notes->written_ns;
    if (notes->has_usage) {
        process->cpu_ns = was_watched ? lw_watched_cpu_ns(notes) : notes->cpu_ns;
        process->peak_rss = notes->peak_rss;
        return;
    }
    bool has_ended = process->state != LW_PROCESS_RUNNING;
    process->cpu_ns = lw_watched_cpu_ns(notes);
    process->peak_rss =
        isnan(notes->polled_peak_rss) ? NAN : fmax(notes->polled_peak_rss, notes->peak_rss);
    bool ran_exit_handlers = !isnan(notes->whole_cpu_ns); /* Earlier forks in its file did not. */
    process->wall_is_lower_bound = has_ended && !notes->is_launched && !ran_exit_handlers &&
                                   !notes->is_written && !isnan(process->wall_ns);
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
    for (size_t i = 0; i < profile->device_count; i++)
        profile->devices[i].process = new_index[profile->devices[i].process];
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
