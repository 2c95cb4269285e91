#include "cli/writer/gaps.h"

#include "cli/memory.h"

struct watched_gap {
    struct gap *gap;
    uint32_t same_launch; /* Another that the same launch ended, or WRITER_NONE. */
};

struct gap_overlap {
    uint32_t gap, path;
    uint64_t ns;
};

static uint64_t length_of(const struct gap *gap)
{
    return (uint64_t)(gap->end - gap->start);
}

void longest_gaps_offer(struct longest_gaps *longest, struct gap gap)
{
    uint32_t at = longest->count;
    if (at < LW_DEVICE_GAPS)
        longest->count++;
    else if (length_of(&gap) <= length_of(&longest->list[--at]))
        return;
    for (; at && length_of(&longest->list[at - 1]) < length_of(&gap); at--)
        longest->list[at] = longest->list[at - 1];
    gap.launching_root = gap.scope = WRITER_NONE;
    longest->list[at] = gap;
}

void gap_watch_add(struct gap_watch *watch, struct longest_gaps *longest)
{
    for (uint32_t i = 0; i < longest->count; i++)
        *MEMORY_PUSH(watch->gaps, watch->count) =
            (struct watched_gap){&longest->list[i], WRITER_NONE};
}

static int compare_starts(const void *left, const void *right)
{
    int64_t a = ((const struct watched_gap *)left)->gap->start;
    int64_t b = ((const struct watched_gap *)right)->gap->start;
    return (a > b) - (a < b);
}

void gap_watch_begin(struct gap_watch *watch)
{
    if (watch->count)
        qsort(watch->gaps, watch->count, sizeof *watch->gaps, compare_starts);
    for (uint32_t i = 0; i < watch->count; i++) {
        const struct gap *gap = watch->gaps[i].gap;
        uint32_t first = gap->has_launch ? memory_place(&watch->by_launch, gap->launch, i) : i;
        if (first == i)
            continue;
        watch->gaps[i].same_launch = watch->gaps[first].same_launch;
        watch->gaps[first].same_launch = i;
    }
}

void gap_watch_call(struct gap_watch *watch, uint32_t path, int64_t start, int64_t end)
{
    for (size_t i = 0; i < watch->count && watch->gaps[i].gap->start < end; i++) {
        const struct gap *gap = watch->gaps[i].gap;
        int64_t from = start > gap->start ? start : gap->start;
        int64_t to = end < gap->end ? end : gap->end;
        if (from >= to)
            continue;
        uint32_t at =
            memory_place(&watch->by_gap_and_path, (uint64_t)i << 32 | path, watch->overlap_count);
        if (at == watch->overlap_count)
            *MEMORY_PUSH(watch->overlaps, watch->overlap_count) =
                (struct gap_overlap){(uint32_t)i, path, 0};
        watch->overlaps[at].ns += (uint64_t)(to - from);
    }
}

void gap_watch_launch(struct gap_watch *watch, uint64_t launch, uint32_t root, int64_t end)
{
    for (uint32_t at = lw_index_get(&watch->by_launch, launch); at != WRITER_NONE;
         at = watch->gaps[at].same_launch) {
        struct gap *gap = watch->gaps[at].gap;
        if (gap->launching_root != WRITER_NONE)
            return;
        gap->launching_root = root;
        gap->was_queued = end <= gap->start + (int64_t)(length_of(gap) / 10);
    }
}

/* Of the scopes that took half of the gap or more, the best is the deepest, and on the thread that
 * the device waited for if it has one. If there are none, it is the one that took the most. */
static bool explains_better(const struct gap *gap, const struct path *path, uint64_t ns,
                            const struct path *best)
{
    uint64_t half = length_of(gap) - length_of(gap) / 2;
    if (ns < half || gap->scope_ns < half)
        return ns > gap->scope_ns || (ns == gap->scope_ns && path->depth > best->depth);
    if ((path->root == gap->launching_root) != (best->root == gap->launching_root))
        return path->root == gap->launching_root;
    return path->depth != best->depth ? path->depth > best->depth : ns > gap->scope_ns;
}

void gap_watch_end(struct gap_watch *watch, const struct paths *paths)
{
    for (size_t i = 0; i < watch->overlap_count; i++) {
        const struct gap_overlap *overlap = &watch->overlaps[i];
        struct gap *gap = watch->gaps[overlap->gap].gap;
        uint64_t ns = overlap->ns < length_of(gap) ? overlap->ns : length_of(gap);
        if (gap->scope == WRITER_NONE ||
            explains_better(gap, &paths->list[overlap->path], ns, &paths->list[gap->scope])) {
            gap->scope = overlap->path;
            gap->scope_ns = ns;
        }
    }
    free(watch->gaps);
    free(watch->overlaps);
    lw_index_free(&watch->by_gap_and_path);
    lw_index_free(&watch->by_launch);
}
