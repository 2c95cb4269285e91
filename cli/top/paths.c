#include "cli/top/paths.h"

#include "base/array.h"
#include "stats/percentile.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Spelling out every path is quadratic in the depth. */
enum {
    MOST_LEVELS = 24,
    LONGEST_TEXT = 4096
};

static const char *keep_name(struct top_paths *paths, const char *name)
{
    return lw_strings_keep(&paths->strings, *name ? name : "\"\"", SIZE_MAX);
}

static uint32_t add(struct top_paths *paths, uint64_t key, const char *text, struct top_path path)
{
    path.text = lw_strings_keep(&paths->strings, text, SIZE_MAX);
    path.earlier = LW_NO_INDEX;
    struct top_path *added = path.text ? LW_PUSH(paths->list, paths->count) : NULL;
    if (!added)
        return LW_NO_INDEX;
    *added = path;
    return lw_index_get_or_put(&paths->by_name, key, paths->count - 1);
}

/* A deep or long path keeps its ends. */
static void spell(char *text, const struct top_path *outer, const char *name)
{
    bool is_short = outer->depth + 1 < MOST_LEVELS && strlen(outer->text) < LONGEST_TEXT / 2;
    if (is_short || outer->depth < 2)
        snprintf(text, LONGEST_TEXT, "%s › %s", outer->text, name);
    else
        snprintf(text, LONGEST_TEXT, "%s › (%" PRIu32 " more) › %s › %s", outer->outermost,
                 outer->depth - 1, outer->name, name);
}

uint32_t top_paths_place_scope(struct top_paths *paths, uint32_t parent, const char *name)
{
    if (!(name = keep_name(paths, name)))
        return LW_NO_INDEX;
    uint64_t key = (uint64_t)parent << 32 | lw_strings_id(name);
    uint32_t at = lw_index_get(&paths->by_name, key);
    if (at != LW_NO_INDEX)
        return at;
    if (parent == LW_NO_INDEX)
        return add(paths, key, name, (struct top_path){.name = name, .outermost = name});
    const struct top_path *outer = &paths->list[parent];
    char text[LONGEST_TEXT];
    spell(text, outer, name);
    return add(
        paths, key, text,
        (struct top_path){.name = name, .outermost = outer->outermost, .depth = outer->depth + 1});
}

uint32_t top_paths_place_stat(struct top_paths *paths, const char *set, const char *name)
{
    set = lw_strings_keep(&paths->strings, *set ? set : "stat", SIZE_MAX);
    if (!set || !(name = keep_name(paths, name)))
        return LW_NO_INDEX;
    uint64_t key = (uint64_t)(1U << 31 | lw_strings_id(set)) << 32 | lw_strings_id(name);
    uint32_t at = lw_index_get(&paths->by_name, key);
    if (at != LW_NO_INDEX)
        return at;
    char text[LONGEST_TEXT];
    snprintf(text, sizeof text, "%s: %s", set, name);
    return add(paths, key, text, (struct top_path){.name = name, .is_stat = true});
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
        sum.timed_calls += work->timed_calls;
        sum.estimated |= work->estimated;
        sum.self_estimated |= work->self_estimated;
        sum.histogram_lost |=
            work->histogram_lost || !lw_distribution_merge(&sum.durations, &work->durations);
    }
    if (sum.histogram_lost)
        lw_distribution_free(&sum.durations);
    double window_ns = top_paths_window_ns(paths);
    bool has_p99 = lw_percentile_has_enough(0.99, sum.timed_calls);
    struct top_rates rates = {
        .calls = round(sum.calls / window_ns * 1e15) / 1e6,
        .total = fmax(sum.total_ns, 0) / window_ns,
        .self = paths->list[path].is_stat ? NAN : fmax(sum.self_ns, 0) / window_ns,
        .p50_ns = lw_distribution_quantile(&sum.durations, 0.5),
        .p99_ns = has_p99 ? lw_distribution_quantile(&sum.durations, 0.99) : NAN,
        .estimated = sum.estimated,
        .self_estimated = sum.estimated || sum.self_estimated,
        .lacks_p99 = !has_p99};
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
