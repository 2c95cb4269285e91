/* An input that is a sequence of tensors. */
#ifndef LW_WORKER_SEQUENCE_H
#define LW_WORKER_SEQUENCE_H

#include "worker/inputs/inputs.h"

size_t sequence_length(const struct input *sequence);

/* One of its tensors, as an input that lasts as long as the sequence does. */
struct input sequence_item(const struct input *sequence, size_t index);

/* Adds what comes before the first tensor's type and shape, such as "sequence of 2, ". */
void sequence_describe(const struct input *sequence, struct text *text);

#endif
