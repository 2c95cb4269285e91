/* From the sums of a barrier's rounds to the model. */
#include "profile/merge/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of naming anybody at any of a balanced job's barriers. */
#define FALSE_ALARMS_IN_ALL 0.004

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

static int compare_barriers(const void *left, const void *right)
{
    const struct lw_barrier *a = left;
    const struct lw_barrier *b = right;
    int order = strcmp(a->set, b->set);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : (a->pid > b->pid) - (a->pid < b->pid);
    return order ? order
                 : (a->participant_count > b->participant_count) -
                       (a->participant_count < b->participant_count);
}

/* Each barrier that was tested was another chance to name somebody wrongly. */
static void allow_for_many(struct lapwing_profile *profile)
{
    double tested = 0;
    for (size_t i = 0; i < profile->barrier_count; i++)
        tested += profile->barriers[i].verdict != LW_STRAGGLER_TOO_FEW_ROUNDS;
    for (size_t i = 0; i < profile->barrier_count; i++) {
        struct lw_barrier *barrier = &profile->barriers[i];
        if (barrier->late && barrier->chance * tested > FALSE_ALARMS_IN_ALL) {
            barrier->verdict = LW_STRAGGLER_CHANCE;
            barrier->late = 0;
        }
    }
}

static void warn_of_sizes(struct lw_builder *builder, const struct lw_barrier *a,
                          const struct lw_barrier *b)
{
    if (a->pid >= 0 && a->pid == b->pid && a->set == b->set && a->name == b->name &&
        a->participant_count != b->participant_count)
        lw_builder_warn(builder, "mixed_barrier",
                        "Barrier \"%.200s\" was given different sizes, which are shown apart. "
                        "Give it one size, or give them different names.",
                        a->name);
}

void lw_finish_barriers(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (profile->barrier_count)
        qsort(profile->barriers, profile->barrier_count, sizeof *profile->barriers,
              compare_barriers);
    allow_for_many(profile);
    for (size_t i = 1; i < profile->barrier_count; i++)
        warn_of_sizes(builder, &profile->barriers[i - 1], &profile->barriers[i]);
}

const struct lw_barrier *lw_profile_find_barrier(const struct lapwing_profile *profile,
                                                 const char *set, const char *name)
{
    set = lw_strings_shown(profile->strings, set);
    name = lw_strings_shown(profile->strings, name);
    for (size_t i = 0; i < profile->barrier_count; i++) {
        const struct lw_barrier *barrier = &profile->barriers[i];
        if (strcmp(barrier->set, set ? set : "") == 0 &&
            (!name || strcmp(barrier->name, name) == 0))
            return barrier;
    }
    return NULL;
}

void lw_free_barriers(struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->barrier_count; i++) {
        free(profile->barriers[i].participants);
        free(profile->barriers[i].awaited);
    }
    free(profile->barriers);
}
