#include "cli/writer/sorter.h"

#include "cli/memory.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RUN_ITEMS = 1 << 16,
    READ_ITEMS = 512
};

struct sorted_run {
    struct sorted_item *next, *end; /* In `buffer`, or for the last run in the sorter's `items`. */
    struct sorted_item *buffer;
    uint64_t position, left; /* Of what is still in the file, in items. */
};

static inline bool precedes(const struct sorted_item *a, const struct sorted_item *b)
{
    if (a->group != b->group)
        return a->group < b->group;
    if (a->start != b->start)
        return a->start < b->start;
    return a->end != b->end ? a->end > b->end : a->order < b->order;
}

static int compare_items(const void *left, const void *right)
{
    return precedes(left, right) ? -1 : precedes(right, left);
}

/* Sources are often in order already. */
static void sort_items(struct sorter *sorter)
{
    size_t sorted = 1;
    while (sorted < sorter->count && precedes(&sorter->items[sorted - 1], &sorter->items[sorted]))
        sorted++;
    if (sorted < sorter->count)
        qsort(sorter->items, sorter->count, sizeof *sorter->items, compare_items);
}

static int open_nameless(const char *folder)
{
    char *path = memory_format("%s/.sorting-XXXXXX", folder);
    int file = mkstemp(path), error = errno;
    if (file >= 0)
        unlink(path);
    free(path);
    errno = error;
    return file;
}

static void store_run(struct sorter *sorter)
{
    sort_items(sorter);
    if (!sorter->stored && (sorter->file = open_nameless(sorter->folder)) < 0)
        sorter->error = errno;
    const char *next = (const char *)sorter->items, *end = next + RUN_ITEMS * sizeof *sorter->items;
    while (next < end && !sorter->error) {
        ssize_t written = write(sorter->file, next, (size_t)(end - next));
        if (written < 0)
            sorter->error = errno;
        else
            next += written;
    }
    sorter->stored += RUN_ITEMS;
    sorter->count = 0;
}

void sorter_add(struct sorter *sorter, const struct sorted_item *item)
{
    if (!sorter->items)
        sorter->items = memory_need(malloc(RUN_ITEMS * sizeof *item));
    if (sorter->count == RUN_ITEMS)
        store_run(sorter);
    sorter->items[sorter->count++] = *item;
}

/* False at its end. */
static bool refill(struct sorter *sorter, struct sorted_run *run)
{
    if (!run->left || sorter->error)
        return false;
    size_t bytes = READ_ITEMS * sizeof *run->buffer;
    ssize_t got =
        pread(sorter->file, run->buffer, bytes, (off_t)(run->position * sizeof *run->buffer));
    if (got != (ssize_t)bytes) {
        sorter->error = got < 0 ? errno : EIO;
        return false;
    }
    run->next = run->buffer;
    run->end = run->buffer + READ_ITEMS;
    run->position += READ_ITEMS;
    run->left -= READ_ITEMS;
    return true;
}

static void sift_down(struct sorter *sorter, size_t at)
{
    struct sorted_run *runs = sorter->runs;
    for (size_t child; (child = 2 * at + 1) < sorter->run_count; at = child) {
        if (child + 1 < sorter->run_count && precedes(runs[child + 1].next, runs[child].next))
            child++;
        if (!precedes(runs[child].next, runs[at].next))
            break;
        struct sorted_run above = runs[at];
        runs[at] = runs[child];
        runs[child] = above;
    }
}

static void free_runs(struct sorter *sorter)
{
    while (sorter->run_count)
        free(sorter->runs[--sorter->run_count].buffer);
    free(sorter->runs);
    sorter->runs = NULL;
}

void sorter_rewind(struct sorter *sorter)
{
    if (!sorter->is_reading)
        sort_items(sorter);
    sorter->is_reading = true;
    free_runs(sorter);
    for (uint64_t position = 0; position < sorter->stored; position += RUN_ITEMS) {
        struct sorted_run run = {.buffer = memory_need(malloc(READ_ITEMS * sizeof *run.buffer)),
                                 .position = position,
                                 .left = RUN_ITEMS};
        if (refill(sorter, &run))
            *MEMORY_PUSH(sorter->runs, sorter->run_count) = run;
        else
            free(run.buffer);
    }
    if (sorter->count)
        *MEMORY_PUSH(sorter->runs, sorter->run_count) =
            (struct sorted_run){.next = sorter->items, .end = sorter->items + sorter->count};
    for (size_t i = sorter->run_count / 2; i-- > 0;)
        sift_down(sorter, i);
}

bool sorter_next(struct sorter *sorter, struct sorted_item *item)
{
    if (!sorter->run_count)
        return false;
    struct sorted_run *first = sorter->runs;
    *item = *first->next++;
    if (first->next == first->end && !refill(sorter, first)) {
        free(first->buffer);
        *first = sorter->runs[--sorter->run_count];
    }
    sift_down(sorter, 0);
    return true;
}

void sorter_free(struct sorter *sorter)
{
    free_runs(sorter);
    free(sorter->items);
    if (sorter->stored && sorter->file >= 0)
        close(sorter->file);
    *sorter = (struct sorter){.folder = sorter->folder, .error = sorter->error};
}
