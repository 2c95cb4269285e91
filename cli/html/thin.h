/* A timeline of bounded size, for a viewer that has to hold all of it.
 *
 * Each track has a grain, a power of two that is 0 until the timeline outgrows its room. Then the
 * fullest tracks' grains double, so a quiet thread keeps its detail beside a busy one. A slice as
 * long as the grain is kept as it is. Shorter neighbours that have one parent and start in one
 * multiple of the grain become one block, whose figures are exact. */
#ifndef LW_CLI_HTML_THIN_H
#define LW_CLI_HTML_THIN_H

#include "base/string_pool.h"
#include "profile/timeline/timeline.h"

enum cli_thin_kind {
    CLI_THIN_THREAD,
    CLI_THIN_INSTANTS, /* Of a thread. Apart from its slices, since they are rare and matter. */
    CLI_THIN_STREAM,   /* Of a GPU. Its slices nest as a thread's do. */
    CLI_THIN_SPANS,
    CLI_THIN_COUNTER
};

/* One event, or `count` that lie between `start` and `end`. */
struct cli_thin_block {
    int64_t start, end;
    uint64_t count;
    union {
        struct {
            int64_t busy_ns, longest_ns;
            uint32_t name, lap; /* Of the longest. The name is an index into `names`. */
        };
        struct {
            double min, max, last; /* A counter's. */
        };
    };
    uint8_t depth;
    bool is_lap, unended;
    bool mixed; /* Its events have several names. */
};

struct cli_thin_track {
    enum cli_thin_kind kind;
    uint32_t process; /* An index into the profile's. */
    uint32_t name;
    int64_t thread_id;
    int64_t grain_ns;
    struct cli_thin_block *blocks; /* Newest first, and a parent before its children. */
    size_t block_count, weight;
};

struct cli_thin_limits {
    /* An event weighs 1 and a merged block 2, or on a counter three times that. */
    size_t weight;
    size_t tracks; /* Streams have an eighth more, since they come after a process's threads. */
};

struct cli_thin {
    struct cli_thin_track *tracks; /* In the order of their processes. Some may be empty. */
    size_t track_count;
    struct lw_strings names;
    uint64_t left_out; /* Events past the limits, which are in no block. */
};

/* Plays the reader. Returns 0 or LAPWING_ERROR_MEMORY; either way the caller frees `thin`. */
int cli_thin_read(struct cli_thin *thin, struct lw_timeline_reader *reader,
                  struct cli_thin_limits limits);
void cli_thin_free(struct cli_thin *thin);

#endif
