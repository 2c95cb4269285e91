/* A tensor that was read from a file or typed. A failure becomes the worker's error. */
#ifndef LW_WORKER_TENSOR_H
#define LW_WORKER_TENSOR_H

#include "worker/element.h"
#include "worker/settings.h"

#include <stdio.h>

enum {
    TENSOR_LIST_LIMIT = 100000
};

struct tensor {
    const struct element *element;
    struct worker_shape shape;
    size_t count;
    void *elements; /* Packed in row-major order. A string is a `char *` that the tensor owns. */
};

struct tensor_list {
    struct tensor *items;
    size_t count;
};

/* In each of these, `source` is what to call the values in a message. */

/* Adds an empty tensor. Null on failure. */
struct tensor *tensor_list_add(struct tensor_list *list, const char *source);
void tensor_list_free(struct tensor_list *list);

bool tensor_count(const struct worker_shape *shape, const char *source, size_t *count);

/* Refuses what is larger than this machine's memory. */
bool tensor_check_memory(double bytes, const char *source);

/* Gives zeroed elements to a tensor that has its type and count. */
bool tensor_allocate(struct tensor *tensor, const char *source);

/* As memcpy, but it gives the pages of a source over 1 MiB back to the system as it goes, which
 * zeroes them. A second copy would count in the model's peak memory. */
void tensor_move_bytes(void *to, void *from, size_t bytes);

/* Refuses a value that would change by more than rounding. */
bool tensor_convert(struct tensor *tensor, const struct element *element, const char *input,
                    const char *source);

/* Of its shape and values, to float32's precision if they are for an input of reals. */
uint64_t tensor_hash(const struct tensor *tensor, bool is_for_reals, uint64_t seed);

#endif
