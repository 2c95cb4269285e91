/* Allocation for the writer and its sources, which can do nothing useful without it: when memory
 * runs out, these say so and end the command. */
#ifndef LW_CLI_WRITER_MEMORY_H
#define LW_CLI_WRITER_MEMORY_H

#include "base/array.h"
#include "base/index.h"

#include <stdlib.h>

_Noreturn void memory_ran_out(void);

static inline void *memory_need(void *allocated)
{
    if (!allocated)
        memory_ran_out();
    return allocated;
}

#define MEMORY_PUSH(array, count) ((__typeof__(array))memory_need(LW_PUSH(array, count)))

/* As lw_index_get_or_put. */
static inline uint32_t memory_place(struct lw_index *index, uint64_t key, size_t position)
{
    uint32_t at = lw_index_get_or_put(index, key, position);
    if (at == UINT32_MAX)
        memory_ran_out();
    return at;
}

/* The caller frees it. */
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
