/* Records what stats and other threads' scopes gain during a warm-up. Unlike the warming thread's
 * own scopes, they do not lie under it in a tree. */
#ifndef LW_BENCH_WARMUP_GAINS_H
#define LW_BENCH_WARMUP_GAINS_H

#define LW_WARMUP_PHASE "warmup"

struct lw_warmup_gains;

/* Null unless `phase` is the warm-up and no other is open. It allocates. */
struct lw_warmup_gains *lw_warmup_gains_begin(const char *phase);

/* Writes and frees them. It takes null. */
void lw_warmup_gains_end(struct lw_warmup_gains *gains);

#endif
