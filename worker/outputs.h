/* How far a candidate's outputs lie from the first candidate's. */
#ifndef LW_WORKER_OUTPUTS_H
#define LW_WORKER_OUTPUTS_H

#include "worker/element.h"
#include "worker/settings.h"

struct outputs {
    uint64_t inputs_fingerprint;
    struct output *items;
    size_t count;
};

/* `element` is null for what is not a tensor, or has a type that element_named lacks. `sizes` is
 * not read if the rank is over WORKER_MAX_RANK. The elements are in host memory, and are not
 * copied. */
bool outputs_add(struct outputs *outputs, const char *name, const struct element *element,
                 size_t rank, const int64_t *sizes, const void *elements);
/* Copies a tensor to the end of a sequence, which was just added without an element. */
bool outputs_append(struct outputs *outputs, const struct element *element, size_t rank,
                    const int64_t *sizes, const void *elements);
void outputs_free(struct outputs *outputs);

/* The first candidate saves its outputs in the file. Each later one then records how its own
 * differ, or why they cannot be compared. */
bool outputs_save(const struct outputs *own, int file);
bool outputs_compare(const struct outputs *own, int file);

#endif
