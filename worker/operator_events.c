#include "worker/operator_events.h"

#include "base/array.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Null when memory runs out. */
static const char *keep_name(struct operator_events *events, const char *name)
{
    char **found = tfind(name, &events->names, compare_names);
    if (found)
        return *found;
    char *copy = strdup(name);
    if (copy && tsearch(copy, &events->names, compare_names))
        return copy;
    free(copy);
    return NULL;
}

/* Such times are safe to add. */
static bool is_time(int64_t ns)
{
    return ns >= 0 && ns < INT64_MAX / 4;
}

bool operator_events_add(struct operator_events *events, struct operator_event event)
{
    if (!is_time(event.start_ns) || !is_time(event.length_ns))
        return true;
    if (event.node) {
        event.node = keep_name(events, event.node);
        event.type = keep_name(events, event.type);
        if (!event.node || !event.type)
            return false;
    }
    struct operator_event *added = LW_PUSH(events->items, events->count);
    if (added)
        *added = event;
    return added != NULL;
}

/* An event of no length ended before a longer one began at the same time. */
static int compare_events(const void *left, const void *right)
{
    const struct operator_event *a = left;
    const struct operator_event *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (!a->node != !b->node)
        return a->node ? 1 : -1;
    if (!a->length_ns != !b->length_ns)
        return a->length_ns ? 1 : -1;
    return (a->length_ns < b->length_ns) - (a->length_ns > b->length_ns);
}

void operator_events_sort(struct operator_events *events)
{
    if (events->count)
        qsort(events->items, events->count, sizeof *events->items, compare_events);
}

void operator_events_free(struct operator_events *events)
{
    free(events->items);
    tdestroy(events->names, free);
}
