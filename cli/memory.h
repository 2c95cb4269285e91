/* Allocation for work that can do nothing useful without it, such as an import or a comparison:
 * when memory runs out, these say so and end the command. */
#ifndef LW_CLI_MEMORY_H
#define LW_CLI_MEMORY_H

#include "base/array.h"
#include "base/index.h"

#include <stdbool.h>
#include <stdlib.h>

_Noreturn void memory_ran_out(void);

static inline void memory_require(bool had_enough)
{
    if (!had_enough)
        memory_ran_out();
}

static inline void *memory_need(void *allocated)
{
    memory_require(allocated);
    return allocated;
}

/* Has room for one item more than `count`. */
void *memory_zeroed(size_t count, size_t item_bytes);

#define MEMORY_PUSH(array, count) ((__typeof__(array))memory_need(LW_PUSH(array, count)))

/* As lw_index_get_or_put. */
static inline uint32_t memory_place(struct lw_index *index, uint64_t key, size_t position)
{
    uint32_t at = lw_index_get_or_put(index, key, position);
    memory_require(at != UINT32_MAX);
    return at;
}

/* The caller frees it. */
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
