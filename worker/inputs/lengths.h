/* Finding the axis whose size an input states. The shapes must be settled. */
#ifndef LW_WORKER_LENGTHS_H
#define LW_WORKER_LENGTHS_H

#include "worker/inputs/inputs.h"

/* Whether it is named as a length, and holds at most one integer for each example. */
bool lengths_is_length(const struct input *input);

/* Where several axes fit equally well, it is the shortest, which every one of them can hold. */
struct followed_axis lengths_axis(const struct inputs *inputs, const struct input *length);

/* The axis that counts the tokens in a decoder's past. */
struct followed_axis lengths_past_axis(const struct inputs *inputs);

#endif
