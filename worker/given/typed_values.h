/* Values as people type them, or as Python prints them: "0.667,1,0.8", "[[1 2] [3 4]]", "true" or
 * "array(['a', 'b'])". */
#ifndef LW_WORKER_TYPED_VALUES_H
#define LW_WORKER_TYPED_VALUES_H

#include "worker/given/tensor.h"

/* Adds one tensor, of strings or of exact numbers that are still to be converted. A value without
 * brackets or commas is a scalar. Gives null, or else what is wrong, in words that last. */
const char *typed_values_parse(const char *text, struct tensor_list *tensors);

#endif
