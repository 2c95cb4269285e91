/* What goes into an input's tensor. */
#ifndef LW_ONNXRUNTIME_VALUES_H
#define LW_ONNXRUNTIME_VALUES_H

#include "inputs.h"

/* Checks the input's file or --range against its type, or else picks values that are safe. */
bool values_choose(struct input *input, const struct cli_bench_options *options);

/* The same seed and name give the same values, whatever the other inputs are. */
bool values_fill(const struct input *input, uint64_t seed, OrtValue *tensor);

/* Adds where the values come from, such as "random 1 to 99". */
void values_describe(const struct input *input, struct text *text);

#endif
