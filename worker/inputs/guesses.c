#include "worker/inputs/guesses.h"

#include "worker/inputs/names.h"

#include <inttypes.h>
#include <string.h>

static bool has_guess_for(const struct input *input, size_t axes, const char *symbol)
{
    for (size_t axis = 0; axis < axes; axis++)
        if (input->guessed[axis] && strcmp(input->symbols[axis], symbol) == 0)
            return true;
    return false;
}

/* Whether the axis was guessed, and is the first with its name that was. */
static bool is_new_guess(const struct inputs *inputs, const struct input *input, size_t axis)
{
    const char *symbol = input->symbols[axis];
    if (!input->guessed[axis] || !name_is_shared(symbol))
        return input->guessed[axis];
    for (const struct input *other = inputs->items; other < input; other++)
        if (has_guess_for(other, other->declared.rank, symbol))
            return false;
    return !has_guess_for(input, axis, symbol);
}

static bool needs_shape(const struct inputs *inputs, const struct input *input)
{
    for (size_t axis = 0; axis < input->declared.rank; axis++)
        if (is_new_guess(inputs, input, axis) && !name_is_useful(input->symbols[axis]))
            return true;
    return false;
}

/* A --shape sets the named dimensions in it too, and a --dim beside it would have to agree. */
static bool needs_dim(const struct inputs *inputs, const char *symbol)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        if (has_guess_for(input, input->declared.rank, symbol) && needs_shape(inputs, input))
            return false;
    }
    return name_is_useful(symbol);
}

static void add_flags(const struct inputs *inputs, const struct input *input, struct text *flags)
{
    for (size_t axis = 0; axis < input->declared.rank; axis++) {
        if (is_new_guess(inputs, input, axis) && needs_dim(inputs, input->symbols[axis])) {
            text_separate(flags, " ");
            text_add_flag(flags, "dim", input->symbols[axis], "N");
        }
    }
    bool lacks_rank = input->any_rank && !input->shape_given;
    if (!lacks_rank && !needs_shape(inputs, input))
        return;
    struct text shape = {0};
    text_add_shape(&shape, &input->shape);
    text_separate(flags, " ");
    text_add_flag(flags, "shape", input->name, lacks_rank ? "AxBxC" : shape.bytes);
}

static void add_axes(const struct inputs *inputs, const struct input *input, int64_t size,
                     struct text *list)
{
    struct text numbers = {0};
    for (size_t axis = 0; axis < input->declared.rank; axis++) {
        if (input->shape.sizes[axis] != size || !is_new_guess(inputs, input, axis))
            continue;
        if (name_is_useful(input->symbols[axis])) {
            text_separate(list, ", ");
            text_add(list, "%s", input->symbols[axis]);
        } else {
            text_add(&numbers, "%s%zu", numbers.length ? " and " : "axis ", axis);
        }
    }
    if (size == 1 && input->any_rank && !input->shape_given)
        text_add(&numbers, "the whole shape");
    if (numbers.length) {
        text_separate(list, ", ");
        text_add(list, "%s of %s", numbers.bytes, input->name);
    }
}

/* The least guessed size above `size`, or -1. */
static int64_t next_size(const struct inputs *inputs, int64_t size)
{
    int64_t next = size < 1 ? 1 : -1;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        for (size_t axis = 0; axis < input->declared.rank; axis++) {
            int64_t each = input->shape.sizes[axis];
            if (input->guessed[axis] && each > size && (next < 0 || each < next))
                next = each;
        }
    }
    return next;
}

struct guesses guesses_describe(const struct inputs *inputs)
{
    struct guesses guesses = {0};
    for (int64_t size = next_size(inputs, -1); size >= 0; size = next_size(inputs, size)) {
        struct text list = {0};
        for (size_t i = 0; i < inputs->count; i++)
            add_axes(inputs, &inputs->items[i], size, &list);
        if (!list.length)
            continue;
        text_separate(&guesses.sizes, "; ");
        text_add(&guesses.sizes, "to %" PRId64 ": %s", size, list.bytes);
    }
    for (size_t i = 0; i < inputs->count; i++)
        add_flags(inputs, &inputs->items[i], &guesses.flags);
    return guesses;
}
