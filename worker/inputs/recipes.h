/* Choosing values that make a model do its usual work, from the inputs' names, types and shapes. */
#ifndef LW_WORKER_RECIPES_H
#define LW_WORKER_RECIPES_H

#include "worker/inputs/inputs.h"

/* Every input's shape must be settled. */
struct recipe recipe_for(const struct inputs *inputs, const struct input *input);

#endif
