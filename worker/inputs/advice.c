#include "worker/inputs/advice.h"

#include "worker/inputs/guesses.h"
#include "worker/inputs/values.h"
#include "worker/status.h"

enum {
    MAX_SUSPECTS = 6
};

struct suspects {
    struct text list;
    size_t count;
};

static void add_suspect(struct suspects *suspects, const struct input *input,
                        void (*describe)(const struct input *input, struct text *text))
{
    if (suspects->count == MAX_SUSPECTS)
        text_add(&suspects->list, " and more");
    if (suspects->count++ >= MAX_SUSPECTS)
        return;
    text_separate(&suspects->list, ", ");
    text_add(&suspects->list, "%s (", input->name);
    describe(input, &suspects->list);
    text_add(&suspects->list, ")");
}

static bool advise(const char *lead, const struct text *list, const char *remedy)
{
    if (!list->length)
        return false;
    struct text line = {0};
    text_add(&line, "%s %s%s", lead, list->bytes, remedy);
    status_advise_also(line.bytes);
    return true;
}

static void describe_shape(const struct input *input, struct text *text)
{
    text_add_shape(text, &input->shape);
}

static bool advise_on_shapes(const struct inputs *inputs)
{
    struct suspects sized = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].sized_by_flag)
            add_suspect(&sized, &inputs->items[i], describe_shape);
    }
    bool given = advise("the shapes were", &sized.list,
                        "; if the model needs others, change --dim or --shape");
    struct guesses guesses = guesses_describe(inputs);
    struct text remedy = {0};
    text_add(&remedy, "; if the model needs others, try %s", guesses.flags.bytes);
    bool guessed = advise("dynamic dimensions were set", &guesses.sizes, remedy.bytes);
    return given || guessed;
}

/* Integers come first, since they are what models use as indices, sizes and divisors. */
static bool advise_on_values(const struct inputs *inputs)
{
    struct suspects generated = {0};
    struct suspects read = {0};
    for (int reals = 0; reals <= 1; reals++) {
        for (size_t i = 0; i < inputs->count; i++) {
            const struct input *input = &inputs->items[i];
            if (input->element && (input->element->kind == ELEMENT_REAL) == reals)
                add_suspect(input->given.source ? &read : &generated, input, values_describe);
        }
    }
    bool given = advise("check the shapes and values given with --input:", &read.list, "");
    bool guessed = advise("values were generated for", &generated.list,
                          "; if the model needs others, try --range INPUT=LOW:HIGH or "
                          "--input INPUT=FILE.npy");
    return given || guessed;
}

void advice_for_inputs(const struct inputs *inputs)
{
    bool on_shapes = advise_on_shapes(inputs);
    bool on_values = advise_on_values(inputs);
    if (!on_shapes && !on_values)
        status_advise("try --optimize none, or another build of the runtime with --runtime-lib");
}
