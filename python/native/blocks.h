/* The open blocks of one scope object, in order of opening, and found by their frames. */
#ifndef LAPWING_PYTHON_BLOCKS_H
#define LAPWING_PYTHON_BLOCKS_H

#include "calls.h"

/* One open `with`. It has a token or a call, or neither if it is not recorded. */
struct block {
    const PyObject *frame; /* Only compared. */
    uint32_t token;
    uint32_t same_slot : 31; /* The next older one, or 0. */
    uint32_t is_taken : 1;
    struct call *call;
    lapwing_phase *phase;
};

/* The last of the `used` is never a taken one. The first is in no slot, so a caller may add it to
 * an empty list, or take it while it is alone, just by setting `used`. */
struct blocks {
    size_t used;
    struct block *list, first;
    unsigned room_bits;
    size_t *slots; /* The newest block in each, or 0. They share the list's memory. */
};

/* For zeroed memory. */
void blocks_start(struct blocks *blocks);
void blocks_free(struct blocks *blocks);

bool blocks_add(struct blocks *blocks, struct block block);

/* The newest block of this frame, or null. */
struct block *blocks_find(const struct blocks *blocks, const PyObject *frame);

/* Removes what blocks_find gave, or for null the newest of all. There must be one. */
struct block blocks_take(struct blocks *blocks, struct block *found);

#endif
