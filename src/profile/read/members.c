/* The processes that launchers sampled, and what that adds to those which also recorded. */
#include "profile/merge/builder.h"

#include <math.h>
#include <stdlib.h>

static void note_sighting(struct lw_builder *builder, const struct lw_command_member *seen,
                          struct lw_sighting sighting)
{
    struct lw_sighting *place =
        seen->process_key ? LW_BUILDER_PUSH(builder, builder->sightings, builder->sighting_count)
                          : NULL;
    if (!place)
        return;
    *place = sighting;
    place->key = seen->process_key;
    place->born_ns = (double)seen->born_wall_ns;
    place->seen_ns = (double)seen->seen_wall_ns;
    place->cpu_ns = fmax((double)seen->cpu_ns, 0);
    place->peak_rss = seen->peak_rss > 0 ? (double)seen->peak_rss : NAN;
}

void lw_read_members(struct lw_builder *builder, const struct lw_command_record *record,
                     const char *host)
{
    struct lw_process_tree *tree = &builder->profile->tree;
    for (const struct lw_command_member *place = record->members;
         place < record->members + LW_LISTED_MEMBERS; place++) {
        struct lw_command_member seen;
        uint64_t order = LW_ACQUIRE(place->order);
        lw_copy_words(&seen, place, sizeof seen);
        if (!order || LW_ACQUIRE(place->order) != order)
            continue;
        struct lw_member *member = LW_BUILDER_PUSH(builder, tree->members, tree->member_count);
        if (!member)
            continue;
        *member = (struct lw_member){
            .pid = seen.pid,
            .parent_pid = seen.parent_pid,
            .host = host,
            .name = lw_builder_text(builder, seen.name, sizeof seen.name),
            .command = lw_builder_detail(builder, seen.command, sizeof seen.command),
            .peak_rss = seen.peak_rss > 0 ? (double)seen.peak_rss : NAN,
            .cpu_ns = fmax((double)seen.cpu_ns, 0)};
        note_sighting(
            builder, &seen,
            (struct lw_sighting){.member = (uint32_t)tree->member_count - 1, .exit_status = -1});
    }
}

bool lw_read_member_end(struct lw_builder *builder, const void *payload, size_t bytes)
{
    const struct lw_member_end *end = payload;
    if (bytes < sizeof *end)
        return false;
    note_sighting(builder, &end->member,
                  (struct lw_sighting){.member = LW_NO_INDEX,
                                       .exit_status = end->exit_status,
                                       .signal = end->signal});
    return true;
}

static void add_sighting(struct lw_process *process, struct lw_process_notes *notes,
                         const struct lw_sighting *sighting)
{
    notes->sampled_cpu_ns = fmax(notes->sampled_cpu_ns, sighting->cpu_ns);
    notes->sampled_peak_rss = fmax(notes->sampled_peak_rss, sighting->peak_rss);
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
