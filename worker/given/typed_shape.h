/* The shape that typed values take. */
#ifndef LW_WORKER_TYPED_SHAPE_H
#define LW_WORKER_TYPED_SHAPE_H

#include "worker/inputs/inputs.h"

/* Spreads a flat list over the input's axes. The last dynamic axis that nothing else gives a size
 * takes what is left, and other such axes are 1. Nested lists keep their shape. */
bool typed_shape_fit(const struct inputs *inputs, const struct input *input, struct tensor *tensor);

#endif
