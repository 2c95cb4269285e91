/* The LAPWING_PHASE blocks that the calling thread has open. */
#ifndef LW_BENCH_PHASE_BLOCK_H
#define LW_BENCH_PHASE_BLOCK_H

#include <stdint.h>

uint32_t lw_phase_blocks_open(void);

/* Ends all but the outermost `count`, each after the scopes inside it. */
void lw_phase_blocks_unwind(uint32_t count);

#endif
