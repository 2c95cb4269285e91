/* What a runtime's profiler saw: runs, and the nodes inside them. */
#ifndef LW_WORKER_OPERATOR_EVENTS_H
#define LW_WORKER_OPERATOR_EVENTS_H

#include "format/model.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Times count from the profiler's start. */
struct operator_event {
    int64_t start_ns, length_ns;
    const char *node, *type; /* Both null for a whole run. */
    enum lw_stage stage;     /* Of a language model's node. */
    uint32_t repeats;        /* The node's further calls that the length includes. */
};

/* Zeroed at first. */
struct operator_events {
    struct operator_event *items; /* Equal types are the same pointer. */
    size_t count;
    void *names;
};

/* Copies the names, and skips an event whose times are absurd. False when memory runs out. */
bool operator_events_add(struct operator_events *events, struct operator_event event);

/* By start, and each before those inside it. */
void operator_events_sort(struct operator_events *events);

void operator_events_free(struct operator_events *events);

#endif
