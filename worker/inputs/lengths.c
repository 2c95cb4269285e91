#include "worker/inputs/lengths.h"

#include "worker/inputs/names.h"

#include <strings.h>

#define LENGTH_WORDS "len lens length lengths ilens seqlen seqlens"
/* With these, a length is a setting, and describes no other input. */
#define SETTING_WORDS "max min maximum minimum output out hop win window frame fft dft pad"
#define TIME_WORDS LENGTH_WORDS " t time seq sequence frames samples steps tokens phonemes"

/* Each outweighs all that follow it. */
enum evidence {
    NAMED_ALIKE = 1 << 10,
    SHARED_WORD = 1 << 4, /* For each one. */
    NO_OTHER_WORD = 1 << 3,
    DYNAMIC = 1 << 2,
    NAMED_AS_TIME = 1 << 1,
    UNLIKE_FEATURES = 1
};

bool lengths_is_length(const struct input *input)
{
    const struct worker_shape *shape = &input->shape;
    return input->element && input->element->kind == ELEMENT_INTEGER && input->element->bits > 8 &&
           (shape->rank <= 1 || (shape->rank == 2 && shape->sizes[1] == 1)) &&
           name_has_word(input->name, LENGTH_WORDS);
}

/* Recurrent networks put the time first and the batch second. */
static bool is_batch(const struct input *owner, size_t axis, const struct input *length)
{
    if (owner->shape.rank == 1)
        return length->count != 1 || owner->shape.sizes[0] <= 1;
    const char *batch = length->declared.rank ? length->symbols[0] : "";
    int64_t examples = (int64_t)length->count;
    bool is_second = owner->shape.sizes[1] == examples &&
                     ((length->shape.rank && owner->shape.sizes[0] != examples) ||
                      (name_is_useful(batch) && strcasecmp(batch, owner->symbols[1]) == 0));
    return axis == (size_t)is_second;
}

static bool is_usual_feature_count(int64_t size)
{
    return size == 1 || size == 40 || size == 64 || size == 80 || size == 128;
}

/* Negative if the length cannot be of this axis. */
static int weigh(const struct input *length, const struct input *owner, size_t axis)
{
    bool is_dynamic = owner->declared.sizes[axis] < 0;
    if (is_dynamic && strcasecmp(owner->symbols[axis], length->name) == 0)
        return NAMED_ALIKE;
    size_t shared = name_shared_words(length->name, owner->name, LENGTH_WORDS);
    if (lengths_is_length(owner) || is_batch(owner, axis, length) ||
        (!shared && name_has_word(length->name, SETTING_WORDS)) ||
        (!is_dynamic && owner->shape.rank == 1 && !shared))
        return -1;
    bool is_whole = shared && shared == name_shared_words(owner->name, owner->name, "");
    return (int)shared * SHARED_WORD + is_whole * NO_OTHER_WORD + is_dynamic * DYNAMIC +
           name_has_word(owner->symbols[axis], TIME_WORDS) * NAMED_AS_TIME +
           (is_dynamic || !is_usual_feature_count(owner->shape.sizes[axis])) * UNLIKE_FEATURES;
}

struct followed_axis lengths_axis(const struct inputs *inputs, const struct input *length)
{
    struct followed_axis past = lengths_past_axis(inputs);
    if (name_has_word(length->name, "past"))
        return past;
    struct followed_axis best = {0};
    int most = -1;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *owner = &inputs->items[i];
        if (!owner->element || owner == length)
            continue;
        for (size_t axis = 0; axis < owner->shape.rank; axis++) {
            struct followed_axis each = {owner, axis, owner->shape.sizes[axis], false};
            int weight = axis < owner->declared.rank ? weigh(length, owner, axis) : -1;
            if (weight > most) {
                best = each;
                most = weight;
            } else if (weight == most && weight >= 0 && each.size != best.size) {
                best = each.size < best.size ? each : best;
                best.is_unclear = true;
            }
        }
    }
    return best;
}

struct followed_axis lengths_past_axis(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *past = &inputs->items[i];
        if (!name_is_past(past) || name_has_word(past->name, "encoder cross"))
            continue;
        size_t found = 0;
        for (size_t axis = 1; axis < past->declared.rank; axis++)
            if (past->declared.sizes[axis] < 0 && !name_has_word(past->symbols[axis], "batch") &&
                !(found && name_has_word(past->symbols[found], "past")))
                found = axis;
        /* A buffer for the longest text does not say how many tokens it holds. */
        if (found && !name_has_word(past->symbols[found], "max maximum"))
            return (struct followed_axis){past, found, past->shape.sizes[found], false};
    }
    return (struct followed_axis){0};
}
