/* Each device's longest idle gaps, and what the host was doing in them. */
#ifndef LW_CLI_WRITER_GAPS_H
#define LW_CLI_WRITER_GAPS_H

#include "cli/writer/paths.h"

struct gap {
    int64_t start, end;
    uint64_t launch; /* That of the work which ended it, if `has_launch`. */
    bool has_launch, was_queued;
    uint32_t launching_root; /* The tree of that launch, or WRITER_NONE. */
    uint32_t scope;          /* The path that best says what the host was doing, or WRITER_NONE. */
    uint64_t scope_ns;
};

/* The longest so far, longest first. */
struct longest_gaps {
    struct gap list[LW_DEVICE_GAPS];
    uint32_t count;
};

void longest_gaps_offer(struct longest_gaps *longest, struct gap gap);

/* The host's calls in the gaps of all a process's devices. A zeroed one is empty. */
struct gap_watch {
    struct watched_gap *gaps;
    size_t count;
    struct gap_overlap *overlaps;
    size_t overlap_count;
    struct lw_index by_gap_and_path;
    struct lw_index by_launch; /* The first gap that waits for each. */
};

/* Add every device's gaps, and then begin. They must stay where they are until the end. */
void gap_watch_add(struct gap_watch *watch, struct longest_gaps *longest);
void gap_watch_begin(struct gap_watch *watch);

void gap_watch_call(struct gap_watch *watch, uint32_t path, int64_t start, int64_t end);
void gap_watch_launch(struct gap_watch *watch, uint64_t launch, uint32_t root, int64_t end);

/* Gives each gap its scope, and frees the watch. */
void gap_watch_end(struct gap_watch *watch, const struct paths *paths);

#endif
