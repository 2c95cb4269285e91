/* Tells the agent of `lapwing run --stacks`, if it is loaded, where a thread keeps its cursor. */
#ifndef LW_RECORD_STACK_AGENT_H
#define LW_RECORD_STACK_AGENT_H

#include <stdint.h>

/* A program may have another version of the library. Rename this function of the agent's when the
 * struct changes, or the meaning of a cursor does. */
#define LW_WATCH_CURSOR "lapwing_stacks_watch_cursor"

/* Addresses. While the cursor holds `dropping`, the thread's place is in `resume`. */
struct lw_cursor_places {
    uint64_t cursor, resume, dropping;
};

typedef void lw_watch_cursor(const struct lw_cursor_places *places);

/* When a thread gets its tree. */
void lw_stack_agent_tell(void);

#endif
