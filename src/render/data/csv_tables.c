/* The CSV table of each view. */
#include "render/data/csv.h"

#include <stdlib.h>

static const struct lw_scope blank_scope;
static const struct lw_cost blank_cost = {.scope = &blank_scope};

/* A cell is empty if its side never ran the row. */
static void add_side_shares(struct lw_csv *csv, const struct lw_costs *costs,
                            const struct lw_cost *cost, enum lw_measure measure)
{
    static const char *const keys[] = {[LW_MAIN] = "main_share", [LW_WORKERS] = "worker_share"};
    for (enum lw_side side = LW_MAIN; csv->view.sides && side < LW_SIDES; side++) {
        if (cost->sides[side])
            lw_fields_share(&csv->row, keys[side], lw_cost_side_share(costs, cost, side, measure));
        else
            lw_fields_none(&csv->row, keys[side], NULL);
    }
}

static void add_scope(struct lw_csv *csv, const struct lw_costs *costs, const struct lw_cost *cost,
                      enum lw_measure measure)
{
    double share_ns = measure == LW_BY_SELF ? cost->self_ns : cost->total_ns;
    lw_fields_of_scope(&csv->row, cost->scope);
    if (csv->asked->view == LAPWING_VIEW_FLAT)
        lw_fields_text(&csv->row, "candidate", cost->scope->candidate);
    lw_fields_share(&csv->row, "share", lw_costs_share(costs, share_ns));
    lw_fields_of_launches(&csv->row, csv->profile, cost->scope);
    add_side_shares(csv, costs, cost, measure);
    lw_csv_end_row(csv);
}

static void add_path(struct lw_csv *csv, const struct lw_cost *cost)
{
    lw_fields_count(&csv->row, "depth", cost->scope->depth);
    if (csv->asked->view == LAPWING_VIEW_SUMS) {
        lw_fields_of_sum(&csv->row, &csv->view.sum_costs, cost);
        add_side_shares(csv, &csv->view.sum_costs, cost, LW_BY_SELF);
        lw_csv_end_row(csv);
    } else if (csv->asked->view == LAPWING_VIEW_RANKS) {
        lw_fields_text(&csv->row, "name", cost->scope->name);
        lw_fields_over_ranks(&csv->row, &cost->scope->ranks);
        lw_fields_flag(&csv->row, "estimated",
                       cost->scope->time.estimated || lw_scope_is_adjusted(cost->scope));
        lw_csv_end_row(csv);
    } else {
        add_scope(csv, &csv->view.costs, cost, LW_BY_TOTAL);
    }
}

void lw_csv_write_tree(struct lw_csv *csv)
{
    struct lw_scope_tree tree = lw_view_tree(&csv->view, csv->profile, csv->asked);
    lw_write_text(&csv->out, "path,");
    add_path(csv, &blank_cost);
    for (size_t i = 0; i < tree.outline->row_count && csv->out.status == 0; i++) {
        uint32_t scope = tree.outline->rows[i].scope;
        if (scope == LW_NO_INDEX)
            continue;
        const char *names[LW_LONGEST_PATH];
        size_t length = lw_path_names(tree.scopes, scope, names);
        lw_csv_write_names(&csv->out, names, length);
        add_path(csv, &tree.costs->paths[scope]);
    }
}

void lw_csv_write_flat(struct lw_csv *csv)
{
    const struct lw_group *all = csv->view.groups.list;
    const struct lw_costs *costs = &csv->view.groups.costs;
    add_scope(csv, costs, &blank_cost, LW_BY_SELF);
    for (size_t i = 0; i < all->member_count; i++)
        add_scope(csv, costs, &costs->names[all->members[i].index], LW_BY_SELF);
}

static void add_member(struct lw_csv *csv, const struct lw_group *group,
                       const struct lw_cost *member)
{
    lw_fields_text(&csv->row, "group", group->name);
    lw_fields_of_member(&csv->row, &csv->view.groups.costs, group, member);
    add_side_shares(csv, &csv->view.groups.costs, member, LW_BY_SELF);
    lw_csv_end_row(csv);
}

void lw_csv_write_groups(struct lw_csv *csv)
{
    const struct lw_groups *groups = &csv->view.groups;
    add_member(csv, groups->list, &blank_cost);
    for (const struct lw_group *group = groups->list; group < groups->list + groups->count;
         group++) {
        for (size_t i = 0; i < group->member_count; i++)
            add_member(csv, group, &groups->costs.names[group->members[i].index]);
    }
}

static void add_values(struct lw_csv *csv, const struct lw_stat *stat,
                       const struct lw_stat_thread *thread, int64_t pid)
{
    lw_fields_of_stat(&csv->row, stat);
    if (thread) {
        lw_fields_count(&csv->row, "pid", (uint64_t)pid);
        lw_fields_of_thread(&csv->row, thread);
    }
    lw_fields_of_values(&csv->row, stat, thread);
    if (!thread)
        lw_fields_count(&csv->row, "open", stat->open);
    lw_csv_end_row(csv);
}

void lw_csv_write_stats(struct lw_csv *csv)
{
    const struct lapwing_profile *profile = csv->profile;
    bool per_thread = csv->asked->per_thread;
    add_values(csv, &(struct lw_stat){0}, per_thread ? &(struct lw_stat_thread){0} : NULL, 0);
    for (size_t at = 0; at < profile->stat_count; at++) {
        const struct lw_stat *stat = &profile->stats[at];
        if (!lw_view_has_stat(csv->asked, stat))
            continue;
        if (!per_thread)
            add_values(csv, stat, NULL, 0);
        for (size_t i = 0; per_thread && i < stat->thread_count; i++) {
            const struct lw_stat_thread *thread = &stat->threads[i];
            add_values(csv, stat, thread, profile->processes[thread->process].pid);
        }
    }
}

void lw_csv_write_phases(struct lw_csv *csv)
{
    lw_fields_of_phase(&csv->row, &(struct lw_phase){0});
    lw_csv_end_row(csv);
    for (size_t i = 0; i < csv->profile->phase_count; i++) {
        lw_fields_of_phase(&csv->row, &csv->profile->phases[i]);
        lw_csv_end_row(csv);
    }
}

void lw_csv_write_counters(struct lw_csv *csv)
{
    lw_fields_of_counter(&csv->row, &(struct lw_counter){0});
    lw_csv_end_row(csv);
    for (size_t i = 0; i < csv->profile->counter_count; i++) {
        lw_fields_of_counter(&csv->row, &csv->profile->counters[i]);
        lw_csv_end_row(csv);
    }
}

static void add_candidate(struct lw_csv *csv, const struct lw_trial *trial, size_t index)
{
    lw_fields_text(&csv->row, "benchmark", trial->name);
    lw_fields_of_candidate(&csv->row, &trial->candidates[index]);
    lw_fields_of_ratio(&csv->row, trial, &trial->candidates[index]);
    lw_fields_of_failures(&csv->row, &trial->candidates[index]);
    lw_csv_end_row(csv);
}

void lw_csv_write_trials(struct lw_csv *csv)
{
    add_candidate(csv, &(struct lw_trial){.candidates = &(struct lw_candidate){0}}, 0);
    for (size_t at = 0; at < csv->profile->trial_count; at++)
        for (size_t i = 0; i < csv->profile->trials[at].candidate_count; i++)
            add_candidate(csv, &csv->profile->trials[at], i);
}

static void add_barrier(struct lw_csv *csv, const struct lw_barrier *barrier)
{
    if (!csv->asked->worst) {
        lw_fields_of_barrier(&csv->row, barrier);
        lw_csv_end_row(csv);
        return;
    }
    for (size_t i = 0; i < lw_view_participants(csv->asked, barrier, 0); i++) {
        lw_fields_of_barrier_name(&csv->row, barrier);
        lw_fields_of_participant(&csv->row, barrier, &barrier->participants[i]);
        lw_csv_end_row(csv);
    }
}

void lw_csv_write_barriers(struct lw_csv *csv)
{
    add_barrier(csv, &(struct lw_barrier){.participants = &(struct lw_barrier_participant){0},
                                          .participant_count = 1});
    for (size_t i = 0; i < csv->profile->barrier_count; i++) {
        if (lw_view_has_barrier(csv->asked, &csv->profile->barriers[i]))
            add_barrier(csv, &csv->profile->barriers[i]);
    }
}

static void add_process(struct lw_csv *csv, const struct lw_process *process)
{
    lw_fields_of_process_identity(&csv->row, process);
    lw_fields_of_process_costs(&csv->row, process);
    lw_csv_end_row(csv);
}

void lw_csv_write_processes(struct lw_csv *csv)
{
    struct lw_ranked *sorted = lw_processes_by_rank(csv->profile);
    if (!sorted)
        lw_buffer_fail(&csv->out, LAPWING_ERROR_MEMORY);
    add_process(csv, &(struct lw_process){0});
    for (size_t i = 0; sorted && i < csv->profile->process_count; i++)
        add_process(csv, &csv->profile->processes[sorted[i].index]);
    free(sorted);
}

void lw_csv_write_gpus(struct lw_csv *csv)
{
    const struct lapwing_profile *profile = csv->profile;
    lw_fields_of_gpu(&csv->row, &(struct lw_gpu){.uuid = "", .name = ""});
    lw_csv_end_row(csv);
    for (size_t i = 0; i < profile->gpu_count; i++) {
        lw_fields_of_gpu(&csv->row, &profile->gpus[i]);
        lw_csv_end_row(csv);
    }
    for (size_t i = 0; i < profile->device_count; i++) {
        const struct lw_device *device = &profile->devices[i];
        lw_fields_of_device(&csv->row, device, &profile->processes[device->process]);
        lw_csv_end_row(csv);
    }
}

void lw_csv_write_work(struct lw_csv *csv)
{
    lw_fields_of_work(&csv->row, &(struct lw_device_work){0});
    lw_csv_end_row(csv);
    for (size_t i = 0; i < csv->profile->work_count; i++) {
        lw_fields_of_work(&csv->row, &csv->profile->work[i]);
        lw_csv_end_row(csv);
    }
}

void lw_csv_write_functions(struct lw_csv *csv)
{
    lw_fields_of_function(&csv->row, &(struct lw_function){.module = "", .file = ""});
    lw_csv_end_row(csv);
    for (size_t i = 0; i < csv->profile->stacks.function_count; i++) {
        lw_fields_of_function(&csv->row, &csv->profile->stacks.functions[i]);
        lw_csv_end_row(csv);
    }
}
