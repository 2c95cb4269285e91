#include "profile/read/processes.h"

#include <math.h>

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
                                                           .polled_cpu_ns = NAN,
                                                           .polled_peak_rss = NAN,
                                                           .rank = LW_NO_INDEX};
    note_job(&profile->processes[at], &builder->process_notes[at], header);
    return at;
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
    notes->peak_rss = fmax(notes->peak_rss, lw_known(LW_LOAD(shared->peak_rss)));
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
    bool is_written = header->required_features & LW_FEATURE_WRITTEN;
    process->clock =
        is_written ? "trace" : clocks[header->clock % (sizeof clocks / sizeof *clocks)];
    notes->written_from_ns = header->started.wall_ns;
    notes->written_ns = (double)(file->latest.ticks - header->started.ticks);
    builder->has_written_file |= notes->is_written = is_written;
    builder->profile->is_undated |= header->is_undated != 0;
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
        uint32_t status_plus_one = LW_LOAD(header->exit_status_plus_one);
        if (exited && status_plus_one)
            process->exit_status = (uint8_t)(status_plus_one - 1);
    }
    if ((exited && !is_written) || file->own) {
        notes->has_usage = true;
        notes->cpu_ns = fmax(notes->cpu_ns, (double)LW_LOAD(header->cpu_ns));
        notes->whole_cpu_ns = fmax(notes->whole_cpu_ns, lw_known(header->cpu_before_ns) +
                                                            lw_known(LW_LOAD(header->cpu_ns)));
    }
    notes->peak_rss = fmax(notes->peak_rss, lw_known(LW_LOAD(header->peak_rss)));
    notes->kernel_peak_rss =
        fmax(notes->kernel_peak_rss, lw_known(LW_LOAD(header->kernel_peak_rss)));
    notes->is_worker |= lw_index_get(&builder->worker_files, header->file_id) != LW_NO_INDEX;
    notes->family_key = header->family_key;
    notes->parent_pid = LW_LOAD(header->parent_pid);
    if (file->shared)
        add_earlier_processes(process, notes, file);
    return at;
}
