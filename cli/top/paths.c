#include "top/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LEAD = 2048 /* Spelling out every path is quadratic in the depth. */
};

/* `owner` tells apart names that are alike. */
static uint32_t place(struct top_paths *paths, uint32_t owner, const char *lead, const char *joint,
                      const char *name)
{
    name = lw_strings_keep(&paths->strings, *name ? name : "\"\"", SIZE_MAX);
    if (!name)
        return LW_NO_INDEX;
    uint64_t key = (uint64_t)owner << 32 | lw_strings_id(name);
    uint32_t at = lw_index_get(&paths->by_name, key);
    if (at != LW_NO_INDEX)
        return at;
    char joined[2 * LONGEST_LEAD];
    snprintf(joined, sizeof joined, "%s%s%s", strlen(lead) < LONGEST_LEAD ? lead : "…",
             *lead ? joint : "", name);
    const char *text = lw_strings_keep(&paths->strings, joined, sizeof joined);
    struct top_path *path = text ? LW_PUSH(paths->list, paths->count) : NULL;
    if (!path)
        return LW_NO_INDEX;
    *path = (struct top_path){.text = text, .earlier = LW_NO_INDEX};
    return lw_index_get_or_put(&paths->by_name, key, paths->count - 1);
}

uint32_t top_paths_place_scope(struct top_paths *paths, uint32_t parent, const char *name)
{
    return place(paths, parent, parent == LW_NO_INDEX ? "" : paths->list[parent].text, " › ", name);
}

uint32_t top_paths_place_stat(struct top_paths *paths, const char *set, const char *name)
{
    set = lw_strings_keep(&paths->strings, *set ? set : "stat", SIZE_MAX);
    uint32_t at = set ? place(paths, 1U << 31 | lw_strings_id(set), set, ": ", name) : LW_NO_INDEX;
    if (at != LW_NO_INDEX)
        paths->list[at].is_stat = true;
    return at;
}

void top_paths_begin_interval(struct top_paths *paths, double length_ns)
{
    paths->newest = (paths->newest + 1) % TOP_INTERVALS;
    paths->interval_ns[paths->newest] = length_ns;
    for (size_t i = 0; i < paths->count; i++) {
        struct top_work *work = &paths->list[i].intervals[paths->newest];
        lw_distribution_free(&work->durations);
        *work = (struct top_work){0};
    }
}

void top_paths_forget_work(struct top_paths *paths)
{
    for (int i = 0; i < TOP_INTERVALS; i++)
        top_paths_begin_interval(paths, 0);
}

double top_paths_window_ns(const struct top_paths *paths)
{
    double sum = 0;
    for (int i = 0; i < TOP_INTERVALS; i++)
        sum += paths->interval_ns[i];
    return sum;
}

struct top_rates top_paths_rates(const struct top_paths *paths, uint32_t path)
{
    struct top_work sum = {0};
    for (int i = 0; i < TOP_INTERVALS; i++) {
        const struct top_work *work = &paths->list[path].intervals[i];
        sum.calls += work->calls;
        sum.total_ns += work->total_ns;
        sum.self_ns += work->self_ns;
        sum.estimated |= work->estimated;
        sum.histogram_lost |=
            work->histogram_lost || !lw_distribution_merge(&sum.durations, &work->durations);
    }
    if (sum.histogram_lost)
        lw_distribution_free(&sum.durations);
    double window_ns = top_paths_window_ns(paths);
    struct top_rates rates = {.calls = sum.calls / window_ns * 1e9,
                              .total = fmax(sum.total_ns, 0) / window_ns,
                              .self = paths->list[path].is_stat ? NAN
                                                                : fmax(sum.self_ns, 0) / window_ns,
                              .p50_ns = lw_distribution_quantile(&sum.durations, 0.5),
                              .p99_ns = lw_distribution_quantile(&sum.durations, 0.99),
                              .estimated = sum.estimated};
    lw_distribution_free(&sum.durations);
    return rates;
}

void top_paths_free(struct top_paths *paths)
{
    top_paths_forget_work(paths);
    free(paths->list);
    lw_index_free(&paths->by_name);
    lw_strings_free(&paths->strings);
}
