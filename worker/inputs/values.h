/* What goes into an input's tensor. */
#ifndef LW_WORKER_VALUES_H
#define LW_WORKER_VALUES_H

#include "worker/inputs/inputs.h"

/* Checks the input's --range against its type, or else picks its recipe. */
bool values_choose(const struct inputs *inputs, struct input *input);

bool values_are_random(const struct input *input);

/* The same recipe and name give the same values. */
bool values_fill(const struct input *input, void *elements);

/* For ELEMENT_STRING, in place of that. The string lasts only for the call. */
typedef bool values_string_setter(void *tensor, size_t index, const char *string);
bool values_fill_strings(const struct input *input, values_string_setter *set, void *tensor);

/* Adds where the values come from, such as "random 1 to 99". */
void values_describe(const struct input *input, struct text *text);

#endif
