/* The vector instructions that a runtime can choose from on this machine. */
#ifndef LW_WORKER_INSTRUCTION_SETS_H
#define LW_WORKER_INSTRUCTION_SETS_H

#include "worker/text.h"

/* Those that both the CPU and the kernel support, such as "AVX2, FMA, F16C, AVX-512, VNNI" or
 * "NEON, DOTPROD, SVE". On other architectures, the text says why they are unknown. */
struct text instruction_sets_of_cpu(void);

#endif
