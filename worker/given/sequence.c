#include "worker/given/sequence.h"

enum {
    GENERATED_LENGTH = 2 /* A generated integer is 1, and may be a position in it. */
};

size_t sequence_length(const struct input *sequence)
{
    return sequence->given.source ? 1 : GENERATED_LENGTH;
}

void sequence_describe(const struct input *sequence, struct text *text)
{
    text_add(text, "sequence of %zu, ", sequence_length(sequence));
}
