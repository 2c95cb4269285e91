/* Events without their unused room, on their way from one thread to another. */
#ifndef LW_CLI_IMPORT_PACKED_H
#define LW_CLI_IMPORT_PACKED_H

#include "cli/import/event.h"

struct packed_events {
    size_t size;
    char bytes[2 << 20]; /* Enough for a block of the shortest events that tools write. */
};

/* False if there is no room. */
bool packed_events_add(struct packed_events *packed, const struct trace_event *event);

/* Reads the event at `offset`, and gives the next one's. */
size_t packed_events_read(const struct packed_events *packed, size_t offset,
                          struct trace_event *event);

#endif
