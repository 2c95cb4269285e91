/* The call trees of one process's threads, while they are added up. A zeroed one is empty. */
#ifndef LW_CLI_WRITER_PATHS_H
#define LW_CLI_WRITER_PATHS_H

#include "cli/writer/added.h"
#include "cli/writer/tally.h"

enum {
    MOST_PATHS = 250000 /* Of one process. Further names are merged. */
};

struct path {
    uint32_t parent, root; /* Indexes into the list. A root has no parent, and is its own root. */
    uint32_t owner;        /* The root of the thread that ran it, which may not be `root`. */
    writer_name name;
    enum lw_node_kind kind;
    uint32_t depth;
    writer_thread thread; /* Set in a root, as is the next. */
    bool delegates;       /* Other threads may have paths under it. */
    bool is_concurrent;   /* Its calls ran alongside other calls under its parent. */
    bool is_blurred;      /* An overlap leaves it unclear which time was its own. */
    lw_ref label, node;   /* The second is known once the trees are written. */
    int64_t first_start, latest_start;
    int64_t waited_until; /* The latest end of a call that another thread made for it. */
    struct writer_tally tally;
    uint64_t launches, device_ns;
};

struct paths {
    struct path *list; /* A parent comes before its children. */
    size_t count;
    struct lw_index by_parent[2]; /* The second is of those under another thread. */
    uint64_t merged_calls;        /* Those that found no room under their own name. */
};

uint32_t paths_add_root(struct paths *paths, writer_thread thread);

/* What tells one path from another. */
struct path_key {
    uint32_t parent, owner;
    writer_name name;
    enum lw_node_kind kind;
};

/* Finds or adds a child. Adding one moves the list. */
uint32_t paths_child(struct paths *paths, struct writer *writer, struct path_key key);

/* A length, or for a counter a double's bits. */
void path_add(struct path *path, int64_t start, uint64_t value, bool is_unended);

/* Writes the threads and their nodes. */
void paths_write(struct paths *paths, const struct writer *writer, struct writer_file *file);

/* The node of a scope's path. 0 for a root, or WRITER_NONE. */
lw_ref paths_scope_node(const struct paths *paths, uint32_t path);

void paths_free(struct paths *paths);

#endif
