/* Telling the user which sizes were guessed, and how to set them. */
#ifndef LW_WORKER_GUESSES_H
#define LW_WORKER_GUESSES_H

#include "worker/inputs/inputs.h"

struct guesses {
    struct text sizes; /* Such as "to 1: batch; to 224: height, width". Empty if there are none. */
    struct text flags;
};

struct guesses guesses_describe(const struct inputs *inputs);

#endif
