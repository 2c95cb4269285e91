#include "profile/builder/barriers.h"

#include <math.h>
#include <stdlib.h>

static int compare_participants(const void *left, const void *right)
{
    const struct lw_barrier_participant *a = left;
    const struct lw_barrier_participant *b = right;
    if (a->waiting_ns != b->waiting_ns)
        return a->waiting_ns > b->waiting_ns ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void set_participants(struct lw_barrier *barrier, const struct lw_rounds *rounds,
                             const int64_t *ranks)
{
    struct lw_barrier_participant *list = barrier->participants;
    for (size_t i = 0; i < barrier->participant_count; i++)
        list[i] = (struct lw_barrier_participant){ranks ? ranks[i] : (int64_t)i,
                                                  rounds->each[i].times_last,
                                                  fmax(rounds->each[i].waiting_ns, 0)};
    struct lw_straggler found = lw_rounds_find_straggler(rounds);
    int64_t suspect = list[found.participant].id;
    qsort(list, barrier->participant_count, sizeof *list, compare_participants);
    barrier->verdict = found.verdict;
    barrier->late = found.late;
    barrier->chance = found.chance;
    while (list[barrier->suspect].id != suspect)
        barrier->suspect++;
}

struct lw_barrier *lw_add_barrier(struct lw_builder *builder, const char *set, const char *name,
                                  const struct lw_rounds *rounds, const int64_t *ranks)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_barrier *barrier =
        LW_BUILDER_PUSH(builder, profile->barriers, profile->barrier_count);
    if (!barrier)
        return NULL;
    *barrier = (struct lw_barrier){.set = lw_builder_text(builder, set, SIZE_MAX),
                                   .name = lw_builder_text(builder, name, SIZE_MAX),
                                   .pid = -1,
                                   .of_ranks = ranks != NULL,
                                   .loss.scope = LW_NO_INDEX,
                                   .rounds = rounds->count,
                                   .total_ns = rounds->total_ns,
                                   .participants =
                                       calloc(rounds->participants, sizeof *barrier->participants),
                                   .participant_count = rounds->participants};
    if (!barrier->participants) {
        builder->out_of_memory = true;
        return NULL;
    }
    for (size_t i = 0; i < LW_GAPS; i++) {
        const struct lw_gap_sums *sums = &rounds->gaps[i];
        barrier->gaps[i] = (struct lw_barrier_gap){NAN, NAN, NAN};
        if (rounds->count)
            barrier->gaps[i] = (struct lw_barrier_gap){sums->total_ns / (double)rounds->count,
                                                       sums->min_ns, sums->max_ns};
    }
    set_participants(barrier, rounds, ranks);
    return barrier;
}
