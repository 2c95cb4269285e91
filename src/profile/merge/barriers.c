#include "profile/merge/barriers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of naming anybody at any of a balanced job's barriers. */
#define FALSE_ALARMS_IN_ALL 0.004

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
