#include "worker/inputs/values.h"

#include "worker/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool name_has(const struct input *input, const char *part)
{
    return strcasestr(input->name, part) != NULL;
}

/* Positive reals suit logarithms, roots and division. An integer of unknown purpose may be a
 * divisor, an index, an axis or a size, and 1 is the likeliest to suit them all. */
static struct worker_range default_range(const struct input *input)
{
    const struct element *element = input->element;
    if (element->kind == ELEMENT_STRING)
        return (struct worker_range){1, 99};
    if (name_has(input, "mask"))
        return (struct worker_range){1, 1};
    if (element->kind == ELEMENT_REAL)
        return (struct worker_range){0.01L, 1};
    if (element->kind == ELEMENT_BOOL) /* A lone one is a switch, which the seed must not flip. */
        return (struct worker_range){0, input->count > 1};
    if (element->bits <= 8) /* Pixels, or quantised reals. */
        return (struct worker_range){1, element->highest};
    if (name_has(input, "token_type") || name_has(input, "segment_id"))
        return (struct worker_range){0, 0};
    if (name_has(input, "input_ids") || name_has(input, "word_ids") || name_has(input, "tokens"))
        return (struct worker_range){1, 99};
    return (struct worker_range){1, 1};
}

static bool check_range(const struct input *input, const char *given)
{
    const struct element *element = input->element;
    struct worker_range range = input->range;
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

bool values_choose(struct input *input, const struct worker_settings *settings)
{
    input->seed = settings->seed;
    if (input->given.source)
        return true;
    const struct worker_setting *flag =
        worker_setting_find(settings, WORKER_SETTING_RANGE, input->name);
    if (flag) {
        input->range = flag->parsed.range;
        return check_range(input, flag->value);
    }
    input->range = default_range(input);
    input->counts_up = input->element->kind == ELEMENT_INTEGER && input->element->bits >= 32 &&
                       input->shape.rank > 0 && name_has(input, "position_ids");
    return true;
}

void values_describe(const struct input *input, struct text *text)
{
    int digits = input->element->kind == ELEMENT_REAL ? 9 : 20;
    if (input->given.source)
        given_describe(&input->given, text);
    else if (input->counts_up)
        text_add(text, "counting from 0");
    else if (input->range.low == input->range.high)
        text_add(text, "all %.*Lg", digits, input->range.low);
    else
        text_add(text, "random %.*Lg to %.*Lg", digits, input->range.low, digits,
                 input->range.high);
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
    struct integers integers = integers_in(input->range);
    size_t row = input->counts_up ? (size_t)input->shape.sizes[input->shape.rank - 1] : 0;
    for (size_t i = 0; i < input->count; i++)
        element_store_integer(input->element, array, i,
                              row ? i % row : next_integer(integers, &state));
}

static void generate_reals(const struct input *input, uint64_t state, void *array)
{
    double low = (double)input->range.low;
    double high = (double)input->range.high;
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
    struct integers integers = integers_in(input->range);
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
    return generate_strings(input, first_state(input->seed, input->name), set, tensor);
}

bool values_fill(const struct input *input, void *elements)
{
    if (input->given.source)
        return given_fill(input, elements);
    uint64_t state = first_state(input->seed, input->name);
    if (input->element->kind == ELEMENT_REAL)
        generate_reals(input, state, elements);
    else
        generate_integers(input, state, elements);
    return true;
}
