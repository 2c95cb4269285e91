#include "worker/inputs/token_axes.h"

#include "worker/inputs/names.h"
#include "worker/status.h"

#include "text/typed.h"

#include <stdlib.h>
#include <string.h>

static bool is_nameless_text_model(const struct inputs *inputs)
{
    bool has_ids = false;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        has_ids |= input->declared.rank == 2 && strcmp(input->name, "input_ids") == 0;
        for (size_t axis = 0; axis < input->declared.rank; axis++)
            if (input->symbols[axis][0])
                return false;
    }
    return has_ids;
}

/* The batch, the heads, the tokens and a head's width. */
static bool is_usual_past(const struct input *input)
{
    const int64_t *sizes = input->declared.sizes;
    return name_is_past(input) && input->declared.rank == 4 && sizes[1] > 0 && sizes[2] < 0 &&
           sizes[3] > 0 && !name_has_word(input->name, "encoder cross");
}

static bool name_axis(struct input *input, size_t axis, const char *name)
{
    if (input->declared.sizes[axis] >= 0)
        return true;
    char *copy = strdup(name);
    if (!copy)
        return STATUS_FAIL("out of memory");
    free(input->symbols[axis]);
    input->symbols[axis] = copy;
    return true;
}

static bool name_axes(struct input *input, bool has_past)
{
    if (is_usual_past(input))
        return name_axis(input, 0, "batch_size") && name_axis(input, 2, "past_sequence_length");
    if (input->declared.rank == 1 && strcmp(input->name, "beam_idx") == 0)
        return name_axis(input, 0, "batch_size");
    if (input->declared.rank != 2 ||
        !lw_is_word(input->name, "input_ids attention_mask token_type_ids position_ids"))
        return true;
    bool spans_past = has_past && name_is_mask(input);
    return name_axis(input, 0, "batch_size") &&
           name_axis(input, 1, spans_past ? "past_sequence_length + 1" : "sequence_length");
}

bool token_axes_name(struct inputs *inputs)
{
    if (!is_nameless_text_model(inputs))
        return true;
    bool has_past = false;
    for (size_t i = 0; i < inputs->count; i++)
        has_past |= name_is_past(&inputs->items[i]);
    for (size_t i = 0; i < inputs->count; i++)
        if (!name_axes(&inputs->items[i], has_past))
            return false;
    return true;
}
