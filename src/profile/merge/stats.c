#include "profile/merge/stats.h"

#include <stdlib.h>
#include <string.h>

static int compare_stats(const void *left, const void *right)
{
    const struct lw_stat *a = left;
    const struct lw_stat *b = right;
    int order = strcmp(a->set, b->set);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : a->of_values - b->of_values;
}

/* The folded threads come last in their process. */
static int compare_rows(const void *left, const void *right)
{
    const struct lw_stat_thread *a = left;
    const struct lw_stat_thread *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    uint64_t a_id = (uint64_t)a->thread_id - 1;
    uint64_t b_id = (uint64_t)b->thread_id - 1;
    return (a_id > b_id) - (a_id < b_id);
}

/* Getting a stat leaves an empty one of durations, even if only values follow. */
static bool gives_way(struct lw_builder *builder, const struct lw_stat *stat,
                      const struct lw_stat *next)
{
    if (stat->set != next->set || stat->name != next->name)
        return false;
    if (stat->summary.count && next->summary.count)
        lw_builder_warn(builder, "mixed_stat",
                        "\"%.200s\" has both durations and plain values, which are shown apart. "
                        "Give them different names.",
                        stat->name);
    return lw_stat_is_empty(stat);
}

/* Removed nodes were read only for their spans, since one thread's ends cancel another's starts. */
static void drop_removed(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    size_t kept = 0;
    for (size_t i = 0; i < profile->stat_count; i++) {
        if (builder->stat_notes[i].known) {
            profile->stats[kept++] = profile->stats[i];
        } else {
            lw_distribution_free(&profile->stats[i].summary.distribution);
            free(profile->stats[i].threads);
        }
    }
    profile->stat_count = kept;
}

void lw_finish_stats(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    drop_removed(builder);
    if (profile->stat_count == 0)
        return;
    qsort(profile->stats, profile->stat_count, sizeof *profile->stats, compare_stats);
    size_t kept = 0;
    for (size_t i = 0; i < profile->stat_count; i++) {
        struct lw_stat *stat = &profile->stats[i];
        /* Two copies of a span may both have been ended. */
        stat->open = (int64_t)stat->open < 0 ? 0 : stat->open;
        if (stat->thread_count)
            qsort(stat->threads, stat->thread_count, sizeof *stat->threads, compare_rows);
        if (i + 1 < profile->stat_count && gives_way(builder, stat, stat + 1))
            lw_distribution_free(&stat->summary.distribution);
        else
            profile->stats[kept++] = *stat;
    }
    profile->stat_count = kept;
}
