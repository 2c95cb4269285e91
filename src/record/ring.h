/* The timeline's chunks. A thread fills one at a time; at the limit, the oldest full one is reused.
 */
#ifndef LW_RECORD_RING_H
#define LW_RECORD_RING_H

#include "record/store.h"

/* The segment of a thread that has none. It has no room, and nothing writes to it. */
extern LW_HIDDEN struct lw_segment lw_no_segment;

/* The calling thread's segment, with `slots` free. Null if other threads hold every chunk. */
struct lw_segment *lw_ring_make_room(uint32_t slots);

/* As a thread exits: the rest of its chunk goes to the next thread that needs one. */
void lw_ring_leave(void);

/* Counts events that are lost, none of which ended after `until`. It needs no lock. */
void lw_ring_count_lost(uint64_t events, uint64_t until);

/* These need the store lock. */
void lw_ring_set_limit(uint64_t bytes);
void lw_ring_clear(void);

/* Before a process records, and in particular a forked child. */
void lw_ring_forget(void);

#endif
