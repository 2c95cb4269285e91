#include "worker/inputs/shapes.h"

#include "worker/inputs/images.h"
#include "worker/inputs/names.h"
#include "worker/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GIB (1024.0 * 1024 * 1024)

enum {
    WHISPER_MEL_BANDS = 80,
    LARGE_WHISPER_MEL_BANDS = 128,
    WHISPER_FRAMES = 3000
};

static bool is_named(const struct input *input, size_t axis)
{
    return input->declared.sizes[axis] < 0 && input->symbols[axis][0];
}

struct place {
    const struct input *input; /* Null if there is no such place. */
    size_t axis;
};

static struct place first_use(const struct inputs *inputs, const char *symbol, bool given_only)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        for (size_t axis = 0; axis < input->declared.rank; axis++) {
            if ((input->shape_given || !given_only) && is_named(input, axis) &&
                strcmp(input->symbols[axis], symbol) == 0)
                return (struct place){input, axis};
        }
    }
    return (struct place){NULL, 0};
}

static bool is_first_use(const struct inputs *inputs, const struct input *input, size_t axis)
{
    struct place first = first_use(inputs, input->symbols[axis], false);
    return first.input == input && first.axis == axis;
}

static bool refuse_unknown_dim(const struct inputs *inputs, const char *name)
{
    struct text known = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        for (size_t axis = 0; axis < input->declared.rank; axis++) {
            if (is_first_use(inputs, input, axis)) {
                text_separate(&known, ", ");
                text_add(&known, "'%s'", input->symbols[axis]);
            }
        }
    }
    if (known.length)
        return STATUS_FAIL("--dim: the model has no dimension '%s', only %s", name, known.bytes);
    return STATUS_FAIL("--dim: the model has no dimension '%s', nor any other with a name; "
                       "--shape sets those without one",
                       name);
}

static bool refuse_shape(const struct input *input, const struct worker_shape *shape,
                         const char *source)
{
    struct text given = {0};
    struct text declared = {0};
    text_add_shape(&given, shape);
    for (size_t axis = 0; axis < input->declared.rank; axis++) {
        text_separate(&declared, " x ");
        if (input->declared.sizes[axis] >= 0)
            text_add(&declared, "%" PRId64, input->declared.sizes[axis]);
        else
            text_add(&declared, "%s", is_named(input, axis) ? input->symbols[axis] : "any");
    }
    return STATUS_FAIL("input '%s' has the shape %s, but %s gives %s", input->name,
                       declared.length ? declared.bytes : "scalar", source, given.bytes);
}

bool shapes_check(const struct input *input, const struct worker_shape *shape, const char *source)
{
    if (input->any_rank)
        return true;
    if (shape->rank != input->declared.rank && !input->may_be_any_rank)
        return refuse_shape(input, shape, source);
    for (size_t axis = 0; axis < input->declared.rank; axis++)
        if (input->declared.sizes[axis] >= 0 && input->declared.sizes[axis] != shape->sizes[axis])
            return refuse_shape(input, shape, source);
    return true;
}

static bool take_given_shape(struct input *input, const struct worker_settings *settings)
{
    const struct worker_setting *flag =
        worker_setting_find(settings, WORKER_SETTING_SHAPE, input->name);
    if (!flag && !input->given.shape)
        return true;
    input->shape = flag ? flag->parsed.shape : *input->given.shape;
    input->shape_given = true;
    input->sized_by_flag = flag != NULL;
    if (input->any_rank)
        return true;
    if (!shapes_check(input, &input->shape, flag ? "--shape" : input->given.source))
        return false;

    for (size_t axis = 0; axis < input->declared.rank; axis++) {
        int64_t size = input->shape.sizes[axis];
        const struct worker_setting *dim =
            worker_setting_find(settings, WORKER_SETTING_DIM, input->symbols[axis]);
        if (dim && dim->parsed.size != size)
            return STATUS_FAIL("--dim makes '%s' %s, but in the shape of input '%s' it is %" PRId64,
                               dim->name, dim->value, input->name, size);
    }
    return true;
}

/* Negative if neither --dim nor another input's shape gives it. */
static int64_t given_size(const struct inputs *inputs, const char *symbol,
                          const struct worker_settings *settings)
{
    const struct worker_setting *dim = worker_setting_find(settings, WORKER_SETTING_DIM, symbol);
    if (dim)
        return dim->parsed.size;
    struct place given = first_use(inputs, symbol, true);
    return given.input ? given.input->shape.sizes[given.axis] : -1;
}

/* Negative unless the term is a number or one of the model's dimensions. */
static int64_t term_size(const struct inputs *inputs, const char *term,
                         const struct worker_settings *settings)
{
    if (term[strspn(term, "0123456789")] == '\0')
        return strtoll(term, NULL, 10);
    if (!first_use(inputs, term, false).input)
        return -1;
    int64_t size = given_size(inputs, term, settings);
    return size < 0 ? 1 : size;
}

/* Exporters of language models name the length of the attention mask as a sum, such as
 * "past_sequence_length + 1". Negative for any other name. */
static int64_t size_of_sum(const struct inputs *inputs, const char *symbol,
                           const struct worker_settings *settings)
{
    /* Optimum writes "+ 1" even where the model takes several new tokens. */
    if (strcmp(symbol, "total_sequence_length") == 0 ||
        (strcmp(symbol, "past_sequence_length + 1") == 0 &&
         first_use(inputs, "sequence_length", false).input))
        symbol = "past_sequence_length + sequence_length";
    char left[64], right[64];
    int length = 0;
    if (sscanf(symbol, "%63[^+ ] + %63[^+ ]%n", left, right, &length) != 2 || symbol[length])
        return -1;
    int64_t first = term_size(inputs, left, settings);
    int64_t second = term_size(inputs, right, settings);
    return first < 0 || second < 0 || first > INT64_MAX - second ? -1 : first + second;
}

/* What a mask of a given length leaves for the past. Negative if there is no such mask. */
static int64_t size_of_past(const struct inputs *inputs, const struct worker_settings *settings)
{
    static const char *const totals[] = {"total_sequence_length", "past_sequence_length + 1",
                                         "past_sequence_length + sequence_length"};
    int64_t tokens = term_size(inputs, "sequence_length", settings);
    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++) {
        int64_t total = given_size(inputs, totals[i], settings);
        if (total >= 0)
            return total - (tokens < 0 ? 1 : tokens);
    }
    return -1;
}

/* Whisper takes exactly 30 seconds of sound, though its exports call those axes dynamic. */
static bool is_whisper_input(const struct input *input)
{
    if (input->declared.rank != 3 || strcmp(input->name, "input_features") != 0)
        return false;
    int64_t bands = input->declared.sizes[1];
    return bands == WHISPER_MEL_BANDS || bands == LARGE_WHISPER_MEL_BANDS ||
           (bands < 0 && input->declared.sizes[2] < 0 &&
            (!input->symbols[1][0] || strcmp(input->symbols[1], "feature_size") == 0));
}

/* An axis that shares its name with one of an image's has that one's size. */
static int64_t usual_size(const struct inputs *inputs, const struct input *input, size_t axis)
{
    const char *symbol = input->symbols[axis];
    for (size_t i = 0; name_is_shared(symbol) && i < inputs->count; i++) {
        const struct input *other = &inputs->items[i];
        for (size_t each = 0; each < other->declared.rank; each++) {
            bool is_same = is_named(other, each) && strcmp(other->symbols[each], symbol) == 0;
            int64_t size = is_same ? images_axis_size(inputs, other, each) : -1;
            if (size >= 0)
                return size;
        }
    }
    if (is_whisper_input(input) && axis > 0)
        return axis == 1 ? WHISPER_MEL_BANDS : WHISPER_FRAMES;
    int64_t size = images_axis_size(inputs, input, axis);
    return size < 0 ? 1 : size;
}

/* Negative if its name gives the axis no size. */
static int64_t named_size(const struct inputs *inputs, struct input *input, size_t axis,
                          const struct worker_settings *settings)
{
    const char *symbol = input->symbols[axis];
    if (worker_setting_find(settings, WORKER_SETTING_DIM, symbol))
        input->sized_by_flag = true;
    else if (!name_is_shared(symbol) && images_axis_size(inputs, input, axis) >= 0)
        return -1;
    int64_t size = given_size(inputs, symbol, settings);
    if (size < 0 && strcmp(symbol, "past_sequence_length") == 0)
        return size_of_past(inputs, settings);
    return size < 0 ? size_of_sum(inputs, symbol, settings) : size;
}

static void complete_shape(const struct inputs *inputs, struct input *input,
                           const struct worker_settings *settings)
{
    input->shape = input->declared;
    for (size_t axis = 0; axis < input->shape.rank; axis++) {
        int64_t *size = &input->shape.sizes[axis];
        if (is_named(input, axis))
            *size = named_size(inputs, input, axis, settings);
        input->guessed[axis] = *size < 0;
        if (*size < 0)
            *size = usual_size(inputs, input, axis);
    }
}

static bool count_elements(struct inputs *inputs)
{
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double bytes = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (!input->element)
            continue;
        long double count = 1;
        for (size_t axis = 0; axis < input->shape.rank; axis++)
            count *= (long double)input->shape.sizes[axis];
        bytes += (double)(count * input->element->bits / 8);
        if (bytes > memory)
            return STATUS_FAIL("input '%s' brings the inputs to %.4g GiB, and this machine has "
                               "%.4g GiB: give smaller sizes with --dim or --shape",
                               input->name, bytes / GIB, memory / GIB);
        input->count = (size_t)count;
    }
    return true;
}

bool shapes_settle(struct inputs *inputs, const struct worker_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct worker_setting *setting = &settings->items[i];
        if (setting->kind == WORKER_SETTING_DIM && !first_use(inputs, setting->name, false).input)
            return refuse_unknown_dim(inputs, setting->name);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (!take_given_shape(&inputs->items[i], settings))
            return false;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (!inputs->items[i].shape_given)
            complete_shape(inputs, &inputs->items[i], settings);
    }
    return count_elements(inputs);
}
