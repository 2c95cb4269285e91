/* Gathers one thread's stats, and its scopes as stats of their names. */
#ifndef LW_PROFILE_READ_STATS_H
#define LW_PROFILE_READ_STATS_H

#include "profile/builder/builder.h"

/* One node's figures. */
struct lw_stat_node {
    const char *set, *name;
    enum lw_node_kind kind;
    const struct lw_summary *summary;
    uint64_t open, slow;
    uint32_t parent; /* What adding the nearest scope around it returned, or LW_NO_INDEX. */
    bool removed;    /* It does not make its name known. */
    enum lw_side side;
};

/* Zeroed, it is ready for a file's threads. */
struct lw_stat_reader {
    struct lw_stat_use *uses;
    size_t use_count;
    size_t thread_from; /* The first use of the thread in hand. */
};

uint32_t lw_stat_reader_add(struct lw_builder *builder, struct lw_stat_reader *reader,
                            const struct lw_stat_node *node);

/* Gives each of the thread's stats a row that starts as `thread`, and readies it for the next. */
void lw_stat_reader_end_thread(struct lw_builder *builder, struct lw_stat_reader *reader,
                               const struct lw_stat_thread *thread);

/* Changes the total of what `lw_stat_reader_add` returned. */
void lw_stat_reader_correct(struct lw_stat_reader *reader, uint32_t use, double more);

/* Adds up the totals, which are 0 until now, and frees the reader. */
void lw_stat_reader_end_file(struct lw_builder *builder, struct lw_stat_reader *reader);

/* The index into `stats` of a use, which may be LW_NO_INDEX. */
uint32_t lw_stat_reader_stat(const struct lw_stat_reader *reader, uint32_t use);

#endif
