#include "render/data/fields.h"

#include "render/data/reasons.h"

#include <stdlib.h>

const char *const lw_process_states[] = {
    [LW_PROCESS_RUNNING] = "running", [LW_PROCESS_EXITED] = "exited",
    [LW_PROCESS_KILLED] = "killed",   [LW_PROCESS_VANISHED] = "vanished",
    [LW_PROCESS_ENDED] = "ended",
};

static void add_rank(struct lw_fields *fields, const char *key, int64_t rank)
{
    if (rank >= 0)
        lw_fields_count(fields, key, (uint64_t)rank);
    else
        lw_fields_none(fields, key, NULL);
}

void lw_fields_over_ranks(struct lw_fields *fields, const struct lw_over_ranks *over)
{
    lw_fields_count(fields, "ranks", over->count);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "min_ns", over->min_ns, NULL);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "mean_ns", over->mean_ns, NULL);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "max_ns", over->max_ns, NULL);
    add_rank(fields, "slowest_rank", over->count ? over->slowest : -1);
}

void lw_fields_of_process_identity(struct lw_fields *fields, const struct lw_process *process)
{
    add_rank(fields, "rank", process->rank);
    lw_fields_text(fields, "host", process->host);
    lw_fields_count(fields, "pid", (uint64_t)process->pid);
    lw_fields_text(fields, "command", process->command);
    if (lw_process_is_imported(process))
        lw_fields_none(fields, "state", LW_NOT_IN_TRACE_REASON);
    else
        lw_fields_text(fields, "state", lw_process_states[process->state]);
}

void lw_fields_of_process_costs(struct lw_fields *fields, const struct lw_process *process)
{
    bool is_imported = lw_process_is_imported(process);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "wall_ns", process->wall_ns, LW_PROCESS_WALL_REASON);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "cpu_ns", process->cpu_ns,
                     is_imported ? LW_NOT_IN_TRACE_REASON : LW_PROCESS_CPU_REASON);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "peak_rss_bytes", process->peak_rss,
                     is_imported ? LW_NOT_IN_TRACE_REASON : LW_PROCESS_PEAK_REASON);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "scopes_ns", process->scopes_ns, NULL);
    lw_fields_text(fields, "costliest", process->costliest);
    lw_fields_number(fields, LW_FIELD_ROUNDED, "costliest_self_ns", process->costliest_ns, NULL);
    lw_fields_flag(fields, "wall_lower_bound", process->wall_is_lower_bound);
    lw_fields_flag(fields, "cpu_lower_bound", process->cpu_is_lower_bound);
    lw_fields_flag(fields, "peak_rss_lower_bound", process->peak_is_lower_bound);
}

struct lw_ranked *lw_processes_by_rank(const struct lapwing_profile *profile)
{
    struct lw_ranked *sorted = calloc(profile->process_count + 1, sizeof *sorted);
    if (!sorted)
        return NULL;
    for (uint32_t i = 0; i < profile->process_count; i++)
        sorted[i] = (struct lw_ranked){(uint32_t)(profile->processes[i].rank + 1), i, 0};
    lw_ranked_sort(sorted, profile->process_count);
    return sorted;
}
