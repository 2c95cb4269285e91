#include "worker/given/sequence.h"

enum {
    GENERATED_LENGTH = 2 /* A generated integer is 1, and may be a position in it. */
};

size_t sequence_length(const struct input *sequence)
{
    return sequence->given.source ? sequence->given.tensors.count : GENERATED_LENGTH;
}

struct input sequence_item(const struct input *sequence, size_t index)
{
    struct input item = *sequence;
    if (item.given.source) {
        item.given.tensors = (struct tensor_list){&sequence->given.tensors.items[index], 1};
        item.shape = item.given.tensors.items->shape;
        item.count = item.given.tensors.items->count;
    }
    return item;
}

void sequence_describe(const struct input *sequence, struct text *text)
{
    size_t length = sequence_length(sequence);
    text_add(text, "sequence of %zu, %s", length,
             length > 1 && sequence->given.source ? "the first " : "");
}
