/* Plays one process's events in the order of time, into its trees and its timeline. */
#ifndef LW_CLI_WRITER_THREADS_H
#define LW_CLI_WRITER_THREADS_H

#include "cli/writer/devices.h"

enum {
    MOST_HELD = 256,
    MOST_LEVELS = 1000 /* Deeper calls are left out, and count as their parent's own time. */
};

/* Set `timeline`, and zero the rest. */
struct threads {
    struct timeline *timeline;
    struct paths paths;
    struct devices devices;
    struct playing_thread *playing;
    size_t playing_count;
    struct lw_index by_handle;
    uint32_t *delegating; /* Those of `playing` that delegate, and may have a call open. */
    size_t delegating_count;
    struct sorted_item held[MOST_HELD]; /* Calls with equal times, to be played last first. */
    size_t held_count;
    uint64_t too_deep, overlaps;
};

void threads_play(struct threads *threads, const struct sorted_item *item);

/* Ends the calls that are still open, and the threads' tracks. */
void threads_end(struct threads *threads);

#endif
