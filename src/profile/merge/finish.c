#include "profile/merge/finish.h"

#include "profile/merge/barriers.h"
#include "profile/merge/devices.h"
#include "profile/merge/families.h"
#include "profile/merge/flat.h"
#include "profile/merge/functions.h"
#include "profile/merge/gpus.h"
#include "profile/merge/members.h"
#include "profile/merge/models.h"
#include "profile/merge/mpi.h"
#include "profile/merge/phases.h"
#include "profile/merge/places.h"
#include "profile/merge/processes.h"
#include "profile/merge/rank_figures.h"
#include "profile/merge/ranks.h"
#include "profile/merge/repeats.h"
#include "profile/merge/series.h"
#include "profile/merge/sides.h"
#include "profile/merge/stacks.h"
#include "profile/merge/stats.h"
#include "profile/merge/suggestion.h"
#include "profile/merge/tokens.h"
#include "profile/merge/training.h"
#include "profile/merge/tree.h"
#include "profile/merge/trial_labels.h"
#include "profile/merge/trials.h"
#include "profile/merge/usage.h"
#include "profile/merge/warnings.h"

#include <stdlib.h>
#include <string.h>

static int compare_counters(const void *left, const void *right)
{
    return strcmp(((const struct lw_counter *)left)->name,
                  ((const struct lw_counter *)right)->name);
}

static void order_counters(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (profile->counter_count)
        qsort(profile->counters, profile->counter_count, sizeof *profile->counters,
              compare_counters);
}

int lw_builder_finish(struct lw_builder *builder, int error, struct lapwing_profile **profile)
{
    static void (*const steps[])(struct lw_builder *) = {
        lw_finish_members,    lw_finish_mpi,        lw_finish_families, lw_finish_ranks,
        lw_finish_stacks,     lw_finish_functions,  lw_finish_places,   lw_finish_rank_figures,
        lw_finish_repeats,    lw_finish_training,   lw_order_processes, lw_finish_series,
        lw_finish_side_trees, lw_finish_tree,       lw_finish_devices,  lw_label_candidates,
        lw_finish_flat,       lw_finish_side_flats, lw_finish_phases,   lw_finish_trials,
        lw_finish_tokens,     lw_finish_models,     lw_finish_usage,    lw_finish_stats,
        order_counters,       lw_finish_gpus,       lw_finish_barriers, lw_finish_suggestion,
        lw_finish_warnings};
    for (size_t i = 0; i < sizeof steps / sizeof *steps && !error && !builder->out_of_memory; i++)
        steps[i](builder);
    if (builder->out_of_memory)
        error = LAPWING_ERROR_MEMORY;
    lw_builder_free(builder);
    if (error)
        lw_profile_free(builder->profile);
    *profile = error ? NULL : builder->profile;
    return error;
}
