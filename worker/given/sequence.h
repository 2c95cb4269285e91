/* An input that is a sequence of tensors. */
#ifndef LW_WORKER_SEQUENCE_H
#define LW_WORKER_SEQUENCE_H

#include "worker/inputs/inputs.h"

size_t sequence_length(const struct input *sequence);

/* Adds what comes before the first tensor's type and shape, such as "sequence of 2, ". */
void sequence_describe(const struct input *sequence, struct text *text);

#endif
