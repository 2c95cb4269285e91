#include "worker/inputs/recipes.h"

#include "worker/inputs/images.h"
#include "worker/inputs/lengths.h"
#include "worker/inputs/names.h"
#include "worker/inputs/speech.h"

#include <math.h>
#include <string.h>

enum {
    MAX_SETTING_VALUES = 4,
    USUAL_SAMPLE_RATE = 16000
};

static struct recipe between(long double low, long double high)
{
    return (struct recipe){.kind = RECIPE_RANGE, .range = {low, high}};
}

static struct recipe constant(const struct input *input, long double value)
{
    value = fminl(value, input->element->highest);
    return between(value, value);
}

static bool name_has(const struct input *input, const char *part)
{
    return strcasestr(input->name, part) != NULL;
}

static bool is_sample_rate(const struct input *input)
{
    return input->shape.rank <= 1 && input->element->highest >= USUAL_SAMPLE_RATE &&
           (strcasecmp(input->name, "sr") == 0 || strcasecmp(input->name, "fs") == 0 ||
            name_has(input, "samplerate") ||
            (name_has_word(input->name, "sample sampling") && name_has_word(input->name, "rate")));
}

/* The height and the width, and in "im_info" also the scale. */
static bool is_image_size(const struct inputs *inputs, const struct input *input)
{
    size_t rank = input->shape.rank;
    if (rank < 1 || rank > 2 || input->element->bits <= 8)
        return false;
    bool is_of_image = name_has_word(input->name, "im img image images orig original ori") ||
                       (name_has_word(input->name, "target input") && images_first(inputs).input);
    int64_t values = input->shape.sizes[rank - 1];
    return is_of_image && ((values == 2 && name_has_word(input->name, "size sizes shape hw")) ||
                           (values == 3 && name_has_word(input->name, "info")));
}

static struct recipe image_size(const struct inputs *inputs, const struct input *input)
{
    struct recipe recipe = {.kind = RECIPE_LIST, .list = {IMAGE_USUAL_SIDE, IMAGE_USUAL_SIDE, 1}};
    struct image image = images_first(inputs);
    for (size_t side = 0; image.input && side < 2; side++)
        recipe.list[side] = (double)fminl(
            (long double)image.input->shape.sizes[image.height + side], input->element->highest);
    return recipe;
}

/* The value that leaves things as they are, or else the usual one. NaN if the name has none. */
static long double neutral_value(const char *name)
{
    static const struct {
        const char *words;
        long double value;
    } settings[] = {{"threshold thresh thres thr iou conf confidence ratio prob dropout", 0.5L},
                    {"eps epsilon", 1e-5L},
                    {"min low start", 0.01L}, /* Such data may meet a logarithm. */
                    {"offset shift", 0},
                    {"speed pace scale scales temperature penalty factor lens lengths", 1}};
    if (name_has_word(name, "noise") && name_has_word(name, "scale w"))
        return name_has_word(name, "w dur") ? 0.8L : 0.667L;
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (name_has_word(name, settings[i].words))
            return settings[i].value;
    return NAN;
}

/* A dynamic axis that happens to be short does not make data a setting. */
static bool is_tiny(const struct input *input)
{
    for (size_t axis = 0; axis < input->declared.rank; axis++)
        if (input->declared.sizes[axis] < 0)
            return false;
    return !input->any_rank && input->count <= (input->shape.rank <= 1 ? MAX_SETTING_VALUES : 1);
}

/* Positive reals suit logarithms, roots and division. */
static struct recipe for_reals(const struct inputs *inputs, const struct input *input)
{
    /* Each runtime draws its own noise, and would make speech of another length. */
    bool is_noiseless = speech_phonemes(inputs) && inputs->settings->runtimes_differ;
    if (speech_phonemes(inputs) && speech_is_scales(input))
        return (struct recipe){.kind = RECIPE_LIST,
                               .list = {is_noiseless ? 0 : 0.667, 1, is_noiseless ? 0 : 0.8}};
    if (is_noiseless && speech_sets_noise(input))
        return constant(input, 0);
    if (speech_phonemes(inputs) && speech_is_style(input))
        return constant(input, 0);
    long double neutral = neutral_value(input->name);
    size_t rank = input->shape.rank;
    bool is_one_each = rank == 1 && input->declared.sizes[0] < 0;
    bool is_few_each =
        rank == 2 && input->declared.sizes[1] > 0 && input->declared.sizes[1] <= MAX_SETTING_VALUES;
    /* A value for each example may as well be a feature, and then must be positive. */
    if (is_tiny(input) ? !isnan(neutral) : neutral > 0 && (is_one_each || is_few_each))
        return constant(input, neutral);
    return is_tiny(input) ? constant(input, 1) : between(0.01L, 1);
}

/* A lone one is a switch, which the seed must not flip. */
static struct recipe for_booleans(const struct inputs *inputs, const struct input *input)
{
    if (name_has(input, "use_cache"))
        return constant(input, lengths_past_axis(inputs).size > 0);
    return between(0, input->count > 1);
}

static struct recipe length(const struct inputs *inputs, const struct input *input)
{
    struct followed_axis axis = lengths_axis(inputs, input);
    struct recipe recipe = constant(input, axis.input ? (long double)axis.size : 1);
    recipe.follows = axis;
    recipe.follows.is_unclear |= !axis.input;
    return recipe;
}

/* An integer of unknown purpose may be a divisor, an index, an axis or a size, and 1 is the
 * likeliest to suit them all. */
static struct recipe for_integers(const struct inputs *inputs, const struct input *input)
{
    if (input->element->bits <= 8) /* Pixels, or quantised reals. */
        return between(1, input->element->highest);
    if (input->element->bits >= 32 && input->shape.rank > 0 &&
        (name_has(input, "position_ids") || name_has(input, "cache_position"))) {
        long double first = (long double)lengths_past_axis(inputs).size;
        return (struct recipe){.kind = RECIPE_COUNT, .range = {first, first}};
    }
    if (input->shape.rank == 1 && strcmp(input->name, "beam_idx") == 0) /* Rows of the batch. */
        return (struct recipe){.kind = RECIPE_COUNT};
    if (lengths_is_length(input))
        return length(inputs, input);
    if (input == speech_phonemes(inputs))
        return (struct recipe){.kind = RECIPE_PHRASE, .alphabet = speech_alphabet(inputs)};
    if (name_has(input, "token_type") || name_has(input, "segment_id") ||
        name_has_word(input->name, "sid speaker"))
        return constant(input, 0);
    if (name_has(input, "input_ids") || name_has(input, "word_ids") || name_has(input, "tokens"))
        return between(1, 99);
    return constant(input, 1);
}

static struct recipe choose(const struct inputs *inputs, const struct input *input)
{
    enum element_kind kind = input->element->kind;
    if (kind == ELEMENT_STRING)
        return between(1, 99);
    if (name_is_mask(input) && !lengths_is_length(input))
        return constant(input, 1);
    if (kind == ELEMENT_BOOL)
        return for_booleans(inputs, input);
    if (is_sample_rate(input))
        return constant(input, USUAL_SAMPLE_RATE);
    if (is_image_size(inputs, input))
        return image_size(inputs, input);
    return kind == ELEMENT_REAL ? for_reals(inputs, input) : for_integers(inputs, input);
}

struct recipe recipe_for(const struct inputs *inputs, const struct input *input)
{
    struct recipe recipe = choose(inputs, input);
    recipe.seed = speech_phonemes(inputs) ? 1 : inputs->settings->seed;
    return recipe;
}
