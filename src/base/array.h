/* An array that grows: a pointer and a count, both zero at first. free() ends it. */
#ifndef LW_BASE_ARRAY_H
#define LW_BASE_ARRAY_H

#include <stddef.h>

/* Adds a zeroed item to `*array`, which only this may allocate. Null when memory runs out.
 * The caller may lower the count to drop items. */
void *lw_array_push(void *array, size_t *count, size_t item_bytes);

#define LW_PUSH(array, count) lw_array_push((void *)&(array), &(count), sizeof *(array))

#endif
