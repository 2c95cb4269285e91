/* What each thread keeps to itself, and the stand-in nodes that send it to a slow path. */
#ifndef LW_RECORD_LOCAL_H
#define LW_RECORD_LOCAL_H

#include "format/layout.h"
#include "format/shared.h"
#include "os/os.h"
#include "os/thread_local.h"

#include <stdbool.h>

#ifdef _WIN32
#define LW_HIDDEN
#else
#define LW_HIDDEN __attribute__((visibility("hidden")))
#endif
#define LW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LW_HOT __attribute__((hot, aligned(64)))
#define LW_INLINE inline __attribute__((always_inline))
/* Out of line, so that a fast path which jumps to it saves no registers. */
#define LW_APART __attribute__((hot, noinline))

struct lw_thread_place {
    struct lw_link *cursor; /* Where the thread is among its scopes, or a stand-in. */
    uint32_t generation;    /* Of the process that the rest belongs to, or LW_NEW_THREAD. */
    uint32_t pairs_at_fork;
    struct lw_segment *segment;
    lw_ref *recent_stats;
    struct lw_thread *thread;
    struct lw_link *resume;   /* While dropping: the last place that was recorded. */
    uint32_t dropped_depth;   /* While dropping: how many scopes are open below it. */
    uint32_t dropped_token;   /* While dropping: what closes the outermost, if it is a block. */
    uint32_t inherited_pairs; /* Begun before a fork, so that their ENDs are not stray. */
    uint32_t trees_left;      /* To a fork or an exit. No node of an earlier tree may be used. */
    uint16_t tangled_paths;   /* See interleaving.h. */
    uint8_t signal_holds;
    uint8_t exit_rounds; /* Of the thread's destructors. */
    uint8_t forks;       /* In progress. A signal handler may fork inside another. */
    struct lw_link *before_fork;
};

extern LW_HIDDEN LW_THREAD_LOCAL struct lw_thread_place lw_thread_place;
#define lw_local LW_OWN(lw_thread_place)

/* No key or token matches a stand-in, and nothing writes to one. */
extern LW_HIDDEN struct lw_node lw_unattached, lw_busy, lw_dropping;
#define LW_UNATTACHED (&lw_unattached.inside) /* The thread has no tree. */
#define LW_BUSY (&lw_busy.inside)             /* It is inside the recorder. */
#define LW_DROPPING (&lw_dropping.inside)     /* It is inside a scope that was not recorded. */

/* The cursor's place in the tree, even inside a scope that was not recorded. */
static inline struct lw_link *lw_recorded_place(struct lw_link *cursor)
{
    return cursor == LW_DROPPING ? lw_local.resume : cursor;
}

/* The key of every root and stand-in. A site's is under 16, or has its top bit set. */
#define LW_KEY_NONE 16

#define LW_NEW_THREAD UINT32_MAX

enum {
    LW_FAST_PATHS_SHUT, /* A thread's place may lead into a parent's recording. */
    LW_FAST_PATHS_OPEN,
    LW_FAST_PATHS_TRACED /* Open, with the timeline on. */
};

/* The kernel zeroes it in a child. See fork.c. */
extern LW_HIDDEN struct lw_wiped_page {
    _Alignas(LW_OS_LARGEST_PAGE) uint32_t generation;
    uint32_t fast_paths;
} lw_wiped_page;

/* If so, a fast path must not follow the thread's place. */
static inline bool lw_may_have_forked(void)
{
    return LW_UNLIKELY(LW_LOAD(lw_wiped_page.fast_paths) == LW_FAST_PATHS_SHUT);
}

static inline bool lw_is_forked_or_traced(void)
{
    return LW_UNLIKELY(LW_LOAD(lw_wiped_page.fast_paths) != LW_FAST_PATHS_OPEN);
}

/* After a change to lw_timeline_on. */
void lw_fast_paths_follow_timeline(void);

void lw_catch_up_with_fork(void);

/* Every way into the recorder passes this before it uses the thread's place or the block. */
static inline void lw_check_fork(void)
{
    if (LW_UNLIKELY(lw_local.generation != LW_LOAD(lw_wiped_page.generation)))
        lw_catch_up_with_fork();
}

/* For a fast path, which makes no call, once lw_may_have_forked has said no. */
static inline struct lw_link *lw_fast_cursor(void)
{
    return LW_LOAD(lw_local.cursor);
}

static inline struct lw_link *lw_cursor(void)
{
    lw_check_fork();
    return lw_fast_cursor();
}

/* Moves the cursor in program order, as a signal handler on this thread sees it. */
static inline void lw_move(struct lw_link *cursor)
{
    LW_IN_ORDER();
    LW_STORE(lw_local.cursor, cursor);
    LW_IN_ORDER();
}

static inline struct lw_link *lw_fast_enter(void)
{
    struct lw_link *cursor = lw_fast_cursor();
    lw_move(LW_BUSY);
    return cursor;
}

/* Marks the thread busy, so that a signal handler's scopes keep out until the next lw_move. */
static inline struct lw_link *lw_enter(void)
{
    lw_check_fork();
    return lw_fast_enter();
}

static inline bool lw_is_busy(void)
{
    return lw_cursor() == LW_BUSY;
}

#endif
