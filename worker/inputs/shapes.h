/* Giving every dynamic dimension a size. */
#ifndef LW_WORKER_SHAPES_H
#define LW_WORKER_SHAPES_H

#include "worker/inputs/inputs.h"

/* An input's shape is that of its file or its --shape. Otherwise a named dimension takes its size
 * from --dim, then from another input's given shape, then from its terms if it is a sum. What is
 * left is guessed: a usual size in an image, and otherwise 1. Refuses shapes that the model does
 * not allow, or that do not fit in memory. */
bool shapes_settle(struct inputs *inputs, const struct worker_settings *settings);

/* Refuses a shape that the model does not allow. `source` is what gave it. */
bool shapes_check(const struct input *input, const struct worker_shape *shape, const char *source);

#endif
