#include "worker/inputs/values.h"

#include "worker/inputs/recipes.h"
#include "worker/inputs/speech.h"
#include "worker/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool check_range(const struct input *input, const char *given)
{
    const struct element *element = input->element;
    struct worker_range range = input->recipe.range;
    if (element->kind != ELEMENT_REAL &&
        (range.low != floorl(range.low) || range.high != floorl(range.high)))
        return STATUS_FAIL("input '%s' is %s, so its --range takes whole numbers, not %s",
                           input->name, element->name, given);
    int digits = element->kind == ELEMENT_REAL ? 6 : 20;
    if (range.low < element->lowest || range.high > element->highest)
        return STATUS_FAIL("input '%s' is %s, so its --range must lie within %.*Lg:%.*Lg, not %s",
                           input->name, element->name, digits, element->lowest, digits,
                           element->highest, given);
    return true;
}

bool values_choose(const struct inputs *inputs, struct input *input)
{
    if (input->given.source)
        return true;
    const struct worker_setting *flag =
        worker_setting_find(inputs->settings, WORKER_SETTING_RANGE, input->name);
    if (!flag) {
        input->recipe = recipe_for(inputs, input);
        return true;
    }
    input->recipe = (struct recipe){.range = flag->parsed.range, .seed = inputs->settings->seed};
    return check_range(input, flag->value);
}

bool values_are_random(const struct input *input)
{
    return !input->given.source && input->recipe.range.low != input->recipe.range.high;
}

static size_t row_length(const struct input *input)
{
    return (size_t)input->shape.sizes[input->shape.rank - 1];
}

void values_describe(const struct input *input, struct text *text)
{
    const struct recipe *recipe = &input->recipe;
    int digits = input->element->kind == ELEMENT_REAL ? 9 : 20;
    if (input->given.source)
        given_describe(&input->given, text);
    else if (recipe->kind == RECIPE_COUNT)
        text_add(text, "counting from %.0Lf", recipe->range.low);
    else if (recipe->kind == RECIPE_PHRASE)
        text_add(text, "a fixed phrase%s", recipe->alphabet.has_blanks ? " with blanks" : "");
    else if (recipe->kind == RECIPE_LIST)
        for (size_t i = 0; i < row_length(input); i++)
            text_add(text, "%s%.9g", i ? ", " : "set to ", recipe->list[i]);
    else if (!values_are_random(input))
        text_add(text, "all %.*Lg", digits, recipe->range.low);
    else
        text_add(text, "random %.*Lg to %.*Lg", digits, recipe->range.low, digits,
                 recipe->range.high);
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t first_state(uint64_t seed, const char *name)
{
    for (; *name; name++)
        seed = next_random(&seed) ^ (unsigned char)*name;
    return seed;
}

static uint64_t twos_complement(long double whole)
{
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

struct integers {
    uint64_t low;
    uint64_t choices; /* 0 stands for 2 to the 64th. */
};

static struct integers integers_in(struct worker_range range)
{
    uint64_t low = twos_complement(range.low);
    return (struct integers){low, twos_complement(range.high) - low + 1};
}

static uint64_t next_integer(struct integers integers, uint64_t *state)
{
    uint64_t bits = next_random(state);
    return integers.low + (integers.choices ? bits % integers.choices : bits);
}

static void generate_integers(const struct input *input, uint64_t state, void *array)
{
    struct integers integers = integers_in(input->recipe.range);
    for (size_t i = 0; i < input->count; i++)
        element_store_integer(input->element, array, i, next_integer(integers, &state));
}

static void generate_rows(const struct input *input, void *array)
{
    const struct recipe *recipe = &input->recipe;
    for (size_t i = 0; i < input->count; i++) {
        size_t column = i % row_length(input);
        if (recipe->kind == RECIPE_COUNT)
            element_store_integer(input->element, array, i, (uint64_t)recipe->range.low + column);
        else if (recipe->kind == RECIPE_PHRASE)
            element_store_integer(input->element, array, i,
                                  speech_phoneme_id(recipe->alphabet, column));
        else if (input->element->kind == ELEMENT_REAL)
            element_store_real(input->element, array, i, recipe->list[column]);
        else
            element_store_integer(input->element, array, i, (uint64_t)recipe->list[column]);
    }
}

static void generate_reals(const struct input *input, uint64_t state, void *array)
{
    double low = (double)input->recipe.range.low;
    double high = (double)input->recipe.range.high;
    for (size_t i = 0; i < input->count; i++) {
        double share = (double)(next_random(&state) >> 11) * 0x1p-53;
        double value = low * (1 - share) + high * share; /* high - low could overflow. */
        element_store_real(input->element, array, i, fmin(fmax(value, low), high));
    }
}

/* Decimal numbers: they serve as words, and also survive a cast. */
static bool generate_strings(const struct input *input, uint64_t state, values_string_setter *set,
                             void *tensor)
{
    struct integers integers = integers_in(input->recipe.range);
    for (size_t i = 0; i < input->count; i++) {
        char word[24];
        snprintf(word, sizeof word, "%" PRIu64, next_integer(integers, &state));
        if (!set(tensor, i, word))
            return false;
    }
    return true;
}

bool values_fill_strings(const struct input *input, values_string_setter *set, void *tensor)
{
    if (input->given.source)
        return given_fill_strings(input, set, tensor);
    return generate_strings(input, first_state(input->recipe.seed, input->name), set, tensor);
}

bool values_fill(const struct input *input, void *elements)
{
    if (input->given.source)
        return given_fill(input, elements);
    uint64_t state = first_state(input->recipe.seed, input->name);
    if (input->recipe.kind != RECIPE_RANGE)
        generate_rows(input, elements);
    else if (input->element->kind == ELEMENT_REAL)
        generate_reals(input, state, elements);
    else
        generate_integers(input, state, elements);
    return true;
}
