/* What each thread keeps to itself, and the stand-in nodes that send it to a slow path. */
#ifndef LW_RECORD_LOCAL_H
#define LW_RECORD_LOCAL_H

#include "format/layout.h"
#include "format/shared.h"

#include <limits.h> /* For __GLIBC__. */
#include <stdbool.h>

#define LW_HIDDEN __attribute__((visibility("hidden")))
#define LW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* glibc keeps a little static TLS even for a library that is dlopened; musl keeps none. */
#ifdef __GLIBC__
#define LW_TLS_MODEL __attribute__((tls_model("initial-exec")))
#else
#define LW_TLS_MODEL
#endif

struct lw_local {
    struct lw_node *current; /* The innermost open scope, the root, or a stand-in. */
    struct lw_thread *thread;
    struct lw_node *resume;   /* While dropping: the innermost scope that is recorded. */
    uint32_t dropped_depth;   /* While dropping: how many scopes are open below it. */
    uint32_t inherited_pairs; /* Begun before a fork, so that their ENDs are not stray. */
};

extern LW_HIDDEN _Thread_local struct lw_local lw_local LW_TLS_MODEL;

/* No key or token matches a stand-in, and nothing writes to one. */
extern LW_HIDDEN struct lw_node lw_unattached; /* The thread has no tree. */
extern LW_HIDDEN struct lw_node lw_busy;       /* The thread is inside the recorder. */
extern LW_HIDDEN struct lw_node lw_dropping; /* It is inside a scope that could not be recorded. */

/* The key of every root and stand-in. A site's is 0, 1, or has its top bit set. */
#define LW_KEY_NONE 2

/* Marks the thread busy, so that a signal handler's scopes keep out until lw_leave. */
static inline struct lw_node *lw_enter(void)
{
    struct lw_node *current = LW_LOAD(lw_local.current);
    LW_STORE(lw_local.current, &lw_busy);
    LW_IN_ORDER();
    return current;
}

static inline void lw_leave(struct lw_node *current)
{
    LW_IN_ORDER();
    LW_STORE(lw_local.current, current);
}

static inline bool lw_is_busy(void)
{
    return LW_LOAD(lw_local.current) == &lw_busy;
}

#endif
