#include "profile/merge/members.h"

#include "profile/merge/processes.h"

#include <math.h>
#include <stdlib.h>

static void add_sighting(struct lw_process *process, struct lw_process_notes *notes,
                         const struct lw_sighting *sighting)
{
    notes->polled_cpu_ns = fmax(notes->polled_cpu_ns, sighting->cpu_ns);
    notes->polled_peak_rss = fmax(notes->polled_peak_rss, sighting->peak_rss);
    if (!notes->launcher_file_id && sighting->born_ns > 0)
        process->started_ns = fmin(process->started_ns, sighting->born_ns);
    if (notes->is_launched || notes->has_usage)
        return;
    if (sighting->seen_ns > 0)
        notes->ended_ns = fmax(notes->ended_ns, sighting->seen_ns);
    if (sighting->signal > 0) {
        process->state = LW_PROCESS_KILLED;
        process->signal = sighting->signal;
    } else if (sighting->exit_status >= 0) {
        process->state = LW_PROCESS_EXITED;
        process->exit_status = sighting->exit_status;
    }
}

static int compare_sizes(const void *left, const void *right)
{
    const struct lw_member *a = left;
    const struct lw_member *b = right;
    double size_a = fmax(a->peak_rss, 0), size_b = fmax(b->peak_rss, 0);
    if (size_a != size_b)
        return size_a > size_b ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

void lw_finish_members(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_process_tree *tree = &profile->tree;
    for (size_t i = 0; i < builder->sighting_count; i++) {
        uint32_t at = lw_index_get(&builder->processes, builder->sightings[i].key);
        if (at != LW_NO_INDEX)
            add_sighting(&profile->processes[at], &builder->process_notes[at],
                         &builder->sightings[i]);
    }
    for (size_t i = 0; i < builder->sighting_count; i++) {
        uint32_t at = lw_index_get(&builder->processes, builder->sightings[i].key);
        if (at != LW_NO_INDEX && builder->sightings[i].member != LW_NO_INDEX)
            tree->members[builder->sightings[i].member].cpu_ns =
                lw_watched_cpu_ns(&builder->process_notes[at]);
    }
    if (tree->member_count)
        qsort(tree->members, tree->member_count, sizeof *tree->members, compare_sizes);
}
