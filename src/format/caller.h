/* The payload that puts one thread's calls under another thread's scope, which waited for them. */
#ifndef LW_FORMAT_CALLER_H
#define LW_FORMAT_CALLER_H

#include "format/layout.h"

/* A callers record is a list of these. Both are scopes of the same file, and the caller's thread
 * comes first in the list of threads. */
struct lw_caller_entry {
    lw_ref node, caller;
};

static_assert(sizeof(struct lw_caller_entry) == 8, "layout");

#endif
