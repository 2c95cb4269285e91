/* Gives each event of a trace to the writer, by its phase. */
#ifndef LW_CLI_IMPORT_EVENTS_H
#define LW_CLI_IMPORT_EVENTS_H

#include "cli/import/slices.h"

/* It holds pointers to itself, and must not move. */
struct events {
    struct tracks tracks;
    struct slices slices;
    struct skipped skipped;
    uint64_t items;   /* In the trace's list, whatever they were. */
    uint64_t moments; /* The instants and counters' values that were added. */
    int64_t latest_ns;
};

void events_begin(struct events *events, struct writer *writer, const char *folder,
                  const char *default_command);

/* For trace_parse. It stops at a failed write, and in a list that begins with no events. */
bool events_take(void *context, struct trace_event *event);

/* Whether any item has had a phase of the format. */
bool events_are_of_a_trace(const struct events *events);

void events_free(struct events *events);

#endif
