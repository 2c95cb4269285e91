/* Keeping a cycle counter's jumps, as in a suspend or a migration, out of durations. */
#ifndef LW_RECORD_JUMPS_H
#define LW_RECORD_JUMPS_H

#include <stdint.h>

/* The ticks between two readings, less any leap, and 0 if the counter went back. It counts both as
 * incidents. Only a slow path needs it: a duration that spans a jump is a new min or max. */
uint64_t lw_jumps_elapsed(uint64_t start, uint64_t now);
uint64_t lw_jumps_elapsed_under_lock(uint64_t start, uint64_t now);

#endif
