/* A folder or a file that is for all of a model's inputs. */
#ifndef LW_WORKER_SETS_H
#define LW_WORKER_SETS_H

#include "worker/inputs/inputs.h"

/* Gives tensors to the inputs that have no --input of their own, and warns of those that the set
 * lacks. */
bool set_give(struct inputs *inputs, const char *path);

/* Null, and the worker's error, unless the model has just one. `value` is what --input gave. */
struct input *set_only_input(const struct inputs *inputs, const char *value);

#endif
