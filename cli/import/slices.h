/* A trace's events that have a length. Those that come as a beginning and an end wait until the
 * trace has been read, since they may be in any order. */
#ifndef LW_CLI_IMPORT_SLICES_H
#define LW_CLI_IMPORT_SLICES_H

#include "cli/import/skipped.h"
#include "cli/import/tracks.h"
#include "cli/writer/sorter.h"

/* Set the pointers and the sorter's folder, and zero the rest. */
struct slices {
    struct tracks *tracks;
    struct skipped *skipped;
    struct sorter edges;
    struct lw_index kernel_kinds; /* By name. */
    struct sorted_item last_step; /* It is held back, if `has_step`. */
    int64_t last_work_ns; /* The latest start of an operator or annotation, if `has_work`. */
    bool has_step, has_work;
    uint64_t edge_count, added;
};

/* These take an event whose start is known. */
void slices_add_complete(struct slices *slices, struct trace_event *event);
void slices_add_edge(struct slices *slices, struct trace_event *event, bool is_end, bool is_async);

/* Pairs the edges. What never ended lasts until `end_ns`. Returns 0 or an errno. */
int slices_finish(struct slices *slices, int64_t end_ns);

void slices_free(struct slices *slices);

#endif
