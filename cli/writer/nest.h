/* Nests one track's slices by their times, and puts each on the timeline as it ends. Slices come in
 * the order that they started, the longer first. */
#ifndef LW_CLI_WRITER_NEST_H
#define LW_CLI_WRITER_NEST_H

#include "cli/writer/gaps.h"

/* Many tracers round to this, so slices may seem to overlap by as much. */
#define ROUNDING_NS 1000

struct slice {
    int64_t start, end;
    int64_t beyond; /* How much longer it lasted than the step that it is in. */
    writer_name name;
    lw_ref label;
    uint32_t path, number;
    bool is_numbered, is_launch, is_unended, gives_way;
    bool is_resumed; /* It was counted in an earlier step, and now only holds others. */
    bool interrupts; /* It began in the middle of another, and outlasted it. */
};

/* A file, and the labels that no path holds. */
struct timeline {
    struct writer *writer;
    struct writer_file *file;
    struct lw_index labels;
};

struct nest {
    struct writer_track *track;
    struct paths *paths; /* Unless these are null, each slice is added to both as it ends. */
    struct gap_watch *gaps;
    struct slice *open; /* Outermost first. */
    size_t depth, room;
    struct slice *rests; /* What is left of slices that gave way, the next to begin last. */
    size_t rest_count;
    struct slice *suspended; /* Those that outlasted the latest step, the outermost last. */
    size_t suspended_count;
    uint64_t overlaps; /* Slices that were interrupted, or outlasted their step. */
};

lw_ref timeline_label(struct timeline *timeline, writer_name name, enum lw_node_kind kind,
                      uint32_t depth);

/* Ends the slices that do not hold this one, and gives the innermost that does, or null. Its end is
 * drawn in to that one's if it gives way, never ended, began in a step, or is past it only by
 * rounding. */
const struct slice *nest_find_parent(struct nest *nest, struct timeline *timeline,
                                     struct slice *slice);

/* Takes the rest of a slice that was split, if one comes before a slice with these times. */
bool nest_take_rest(struct nest *nest, int64_t start, int64_t end, struct slice *rest);

/* Also resumes the slices that were under its path when an earlier step ended. */
void nest_open(struct nest *nest, struct slice slice);
void nest_close(struct nest *nest, struct timeline *timeline);

#endif
