/* A harness's run times, in pages that count as Lapwing's own and not as the phase's memory. */
#ifndef LW_BENCH_RUN_LIST_H
#define LW_BENCH_RUN_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct lw_run_list {
    int64_t *run_ns;
    size_t count, capacity;
};

/* Makes room for one more, of `expected` in all. Returns false when memory runs out. */
bool lw_run_list_reserve(struct lw_run_list *list, uint64_t expected);
void lw_run_list_free(struct lw_run_list *list);

#endif
