#include "worker/inputs/record.h"

#include "worker/given/sequence.h"
#include "worker/inputs/guesses.h"
#include "worker/inputs/names.h"
#include "worker/inputs/values.h"
#include "worker/status.h"

#include "api/private.h"
#include "text/secrets.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHOWN_VALUES = 8,
    MAX_SHOWN_STRING_BYTES = 40
};

struct shown_strings {
    const char *input;
    struct text *text;
};

/* Secrets are hidden before the cut, after which they may not be recognised. */
static bool add_string(void *context, size_t index, const char *whole)
{
    const struct shown_strings *shown = context;
    char *string = lw_is_secret_fact(shown->input, whole)
                       ? strdup(LW_SECRET_MASK)
                       : lw_without_secrets(whole, strlen(whole), NULL);
    if (!string)
        return STATUS_FAIL("out of memory");
    int length = 0;
    while (string[length] &&
           (length < MAX_SHOWN_STRING_BYTES || ((unsigned char)string[length] & 0xc0) == 0x80))
        length++;
    text_add(shown->text, "%s\"%.*s%s\"", index ? ", " : "", length, string,
             string[length] ? "..." : "");
    free(string);
    return true;
}

static bool add_small_values(const struct input *input, struct text *text)
{
    const struct recipe *recipe = &input->recipe;
    bool is_spelled_out =
        !input->given.source && recipe->kind != RECIPE_PHRASE && !values_are_random(input);
    if (is_spelled_out || input->is_sequence || !input->count || input->count > MAX_SHOWN_VALUES)
        return true;
    text_add(text, ": ");
    const struct element *element = input->element;
    if (element->kind == ELEMENT_STRING)
        return values_fill_strings(input, add_string, &(struct shown_strings){input->name, text});
    _Alignas(uint64_t) unsigned char elements[MAX_SHOWN_VALUES * sizeof(uint64_t)];
    if (!values_fill(input, elements))
        return false;
    for (size_t i = 0; i < input->count; i++)
        text_add(text, "%s%.*Lg", i ? ", " : "", element->kind == ELEMENT_REAL ? 6 : 20,
                 element_load(element, elements, i));
    return true;
}

static bool describe(const struct input *input, struct text *text)
{
    if (input->is_sequence)
        sequence_describe(input, text);
    text_add(text, "%s ", input->element->name);
    text_add_shape(text, &input->shape);
    text_add(text, ", ");
    values_describe(input, text);
    const struct followed_axis *follows = &input->recipe.follows;
    if (follows->input)
        text_add(text, ", the size of axis %zu of %s", follows->axis, follows->input->name);
    return add_small_values(input, text);
}

static bool record_fact(const struct input *input)
{
    struct text key = {0};
    struct text value = {0};
    text_add(&key, "input %s", input->name);
    if (!input->element)
        text_add(&value, "optional, left out");
    else if (!describe(input, &value))
        return false;
    lapwing_private_fact(key.bytes, value.bytes);
    return true;
}

static void warn_of_guesses(const struct inputs *inputs)
{
    struct guesses guesses = guesses_describe(inputs);
    if (!guesses.sizes.length)
        return;
    struct text message = {0};
    text_add(&message, "Dynamic dimensions were set %s. For real sizes, give %s",
             guesses.sizes.bytes, guesses.flags.bytes);
    lapwing_private_warn("defaulted_dimensions", message.bytes);
}

/* A decoder starts with no past, and an axis that the model fixes at 0 is no one's mistake. */
static bool is_oddly_empty(const struct input *input)
{
    if (!input->element || input->count || input->is_sequence)
        return false;
    for (size_t axis = 0; axis < input->declared.rank; axis++)
        if (input->declared.sizes[axis] == 0)
            return false;
    return !name_is_past(input) || input->shape.sizes[0] == 0;
}

static void warn_of_empty_inputs(const struct inputs *inputs)
{
    struct text list = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        if (!is_oddly_empty(input))
            continue;
        text_separate(&list, ", ");
        text_add(&list, "%s (", input->name);
        text_add_shape(&list, &input->shape);
        text_add(&list, ")");
    }
    if (!list.length)
        return;
    struct text message = {0};
    text_add(&message,
             "The model may have had nothing to do, since there are no elements in %s. Check the "
             "sizes from --dim, --shape and --input",
             list.bytes);
    lapwing_private_warn("empty_input", message.bytes);
}

static void warn_of_unclear_lengths(const struct inputs *inputs)
{
    struct text list = {0};
    struct text flags = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        if (!input->recipe.follows.is_unclear)
            continue;
        text_separate(&list, ", ");
        text_add(&list, "%s (set to %.0Lf)", input->name, input->recipe.range.low);
        text_add(&flags, " ");
        text_add_flag(&flags, "range", input->name, "N");
    }
    if (!list.length)
        return;
    struct text message = {0};
    text_add(&message,
             "It is unclear which axis goes with %s, and a length can decide the time. To set it, "
             "give%s",
             list.bytes, flags.bytes);
    lapwing_private_warn("unclear_length", message.bytes);
}

static void warn_of_speech(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].recipe.kind != RECIPE_PHRASE)
            continue;
        struct text message = {0};
        text_add(&message, "The length of the speech, and so the time, depends on the phonemes and "
                           "the voice. For those of a real sentence, give ");
        text_add_flag(&message, "input", inputs->items[i].name, "FILE.npy");
        lapwing_private_warn("generated_speech", message.bytes);
    }
}

bool inputs_record(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!record_fact(&inputs->items[i]))
            return false;
    warn_of_guesses(inputs);
    warn_of_empty_inputs(inputs);
    warn_of_unclear_lengths(inputs);
    warn_of_speech(inputs);
    return true;
}
