/* Barriers' part in the resets of stats. */
#ifndef LW_RECORD_BARRIER_H
#define LW_RECORD_BARRIER_H

#include <stdbool.h>
#include <stdint.h>

/* Both keep the open rounds, unless they remove. A `key` of 0 is the whole set. The first returns
 * whether any was known. */
bool lw_barriers_reset(uint64_t set_key, uint64_t key, bool remove);
void lw_barriers_reset_all(void);

#endif
