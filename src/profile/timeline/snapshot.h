/* Where one file's events were at one moment, and the scopes that were open. Internal. */
#ifndef LW_PROFILE_TIMELINE_SNAPSHOT_H
#define LW_PROFILE_TIMELINE_SNAPSHOT_H

#include "base/string_pool.h"
#include "os/os.h"
#include "profile/read/file.h"
#include "profile/timeline/timeline.h"

/* A segment, or with a `serial` of LW_PIECE_OF_TREE a thread that has not exited. */
struct lw_piece {
    int64_t thread_id;
    uint64_t serial;
    uint64_t chunk_serial; /* Its chunk's first segment has this, until the chunk is reused. */
    lw_ref chunk;          /* For a tree, an index into `trees`. */
    uint16_t offset;       /* From the chunk, in bytes. */
    uint16_t count;        /* Of slots. */
};

#define LW_PIECE_OF_TREE UINT64_MAX

struct lw_label {
    const char *name; /* Null if it could not be read. */
    uint32_t kind, depth;
};

struct lw_open_scope {
    struct lw_label label;
    uint64_t start;
    uint32_t lap;
};

struct lw_snapshot_tree {
    const char *thread_name;
    size_t first_open, open_count; /* In `open`, outermost first. */
};

struct lw_snapshot {
    struct lw_os_view view;
    struct lw_file file;
    struct lw_timeline timeline;
    int64_t read_wall_ns;
    uint64_t last_seen;      /* The latest tick that the file shows. */
    struct lw_piece *pieces; /* By thread, newest first. */
    struct lw_snapshot_tree *trees;
    struct lw_open_scope *open;
    size_t piece_count, tree_count, open_count;
    struct lw_strings strings;
    bool out_of_memory;
};

/* Null when memory runs out. A file that cannot be read has `missed` set, and no header. */
struct lw_snapshot *lw_snapshot_take(const char *path);

/* Copies a segment's head and slots to LW_LARGEST_CHUNK bytes. False if they are gone. */
bool lw_snapshot_read_segment(struct lw_snapshot *snapshot, const struct lw_piece *piece,
                              struct lw_segment *to);

/* The name lasts as long as the snapshot. */
struct lw_label lw_snapshot_read_label(struct lw_snapshot *snapshot, lw_ref ref);

#endif
