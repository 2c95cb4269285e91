/* Settles the times of one file's threads, each tree by itself, so that every sum over threads,
 * processes or ranks gives no parent less than its children. */
#ifndef LW_PROFILE_READ_NESTING_H
#define LW_PROFILE_READ_NESTING_H

#include "profile/read/file.h"
#include "profile/read/stats.h"

/* One thread's calls of one path, as they were added to the profile. */
struct lw_thread_path {
    uint32_t parent;   /* An earlier one, or LW_NO_INDEX. */
    uint32_t scope;    /* An index into `scopes`. */
    uint32_t stat_use; /* LW_NO_INDEX if it is in no stat. */
    enum lw_side side;
    uint64_t calls, untimed;
    double ended_ns, timed_ns, shortest_ns; /* Only the first includes an estimate. */
    double left_ns, open_ns;                /* Of calls that were left, and of the current one. */
    bool is_open, was_reset_alone;
    bool is_concurrent; /* It, or a path above it, ran alongside its siblings. */
    bool is_partial;    /* It has a call that never ended, and whose length is unknown. */
    bool is_suspended;  /* It has an open call that can outlast its parent. */
    double overrun_ns;  /* For which ended calls inside it went on after its own had ended. */
    double lent_ns;     /* It ran here and counts on another thread, or if negative the reverse. */

    uint64_t children, child_calls; /* These start at 0. */
    double child_open_ns, child_ns;
    bool holds_suspended;
};

/* The caller fills in the indexes, `side`, `was_reset_alone` and `is_concurrent`, and later
 * `overrun_ns` and `open_ns`. */
struct lw_thread_path lw_thread_path_of(const struct lw_file *file, const struct lw_tally *tally,
                                        const struct lw_summary *summary);

/* For a node whose calls can be suspended. */
void lw_thread_path_add_turns(struct lw_thread_path *path, const struct lw_file *file,
                              const struct lw_tally *tally);

/* The parent of the outermost scopes of a tree that stands for this many threads. */
struct lw_thread_path lw_thread_path_of_root(uint64_t threads);

/* Corrects the profile's scopes and `stats`. No thread lived longer than `life_ns`. */
void lw_settle_thread_paths(struct lw_builder *builder, struct lw_thread_path *paths, size_t count,
                            double life_ns, struct lw_stat_reader *stats);

#endif
