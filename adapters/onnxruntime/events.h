/* Reading the file that the runtime's profiler writes, an event at a time. */
#ifndef LW_ONNXRUNTIME_EVENTS_H
#define LW_ONNXRUNTIME_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Times are whole microseconds from the profiler's start. */
struct event {
    int64_t start_us, length_us;
    const char *node, *type; /* Both null for a whole run. Equal types are the same pointer. */
};

struct events {
    struct event *items; /* By start, and each before those inside it. */
    size_t count, capacity;
    void *names;
};

/* Keeps the runs and their nodes. Free the events whether or not this succeeds. */
bool events_read(struct events *events, FILE *stream);
void events_free(struct events *events);

#endif
