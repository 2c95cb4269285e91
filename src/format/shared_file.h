/* A file that forked children of one program record to in turn. The header describes the latest. */
#ifndef LW_FORMAT_SHARED_FILE_H
#define LW_FORMAT_SHARED_FILE_H

#include "format/layout.h"

#include <stdbool.h>
#include <string.h>

#define LW_SHARED_FILE_PREFIX "forks-"

static inline bool lw_is_shared_file(const char *name)
{
    return strncmp(name, LW_SHARED_FILE_PREFIX, strlen(LW_SHARED_FILE_PREFIX)) == 0;
}

enum {
    LW_EXTENT_ORDERS = 40
};

/* Scratch: which of a file's bytes are free. It is sound after each store. */
struct lw_free_room {
    uint64_t used;
    lw_ref extents[LW_EXTENT_ORDERS];
};

struct lw_shared_file {
    uint64_t earlier;    /* Processes before the latest. The next three are theirs. */
    uint64_t unmeasured; /* Those that ran no exit handlers, and so left no CPU time. */
    int64_t cpu_ns, peak_rss;
    /* As things stood when the latest began. */
    struct lw_anchor joined;
    uint64_t incidents[LW_INCIDENT_SLOTS];
    lw_ref newest_record;
    lw_ref earlier_threads;     /* One folded thread, which is not on the header's list. */
    lw_ref backup_histogram[2]; /* Scratch: `fold_backup`'s tables, for folds into that thread. */
    struct lw_free_room room;
};

static_assert(sizeof(struct lw_shared_file) == 432, "layout");

#endif
