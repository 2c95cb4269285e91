#include "profile/read/members.h"

#include "format/shared.h"

#include <math.h>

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
