#include "worker/inputs/inputs.h"

#include "worker/inputs/record.h"
#include "worker/inputs/shapes.h"
#include "worker/inputs/token_axes.h"
#include "worker/inputs/values.h"
#include "worker/status.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

struct input *inputs_add(struct inputs *inputs, const char *name)
{
    struct input *input = LW_PUSH(inputs->items, inputs->count);
    if (input)
        input->name = strdup(name);
    if (input && input->name)
        return input;
    status_set_error("out of memory");
    return NULL;
}

bool input_declare_tensor(struct input *input, const struct element *element, size_t rank,
                          const int64_t *sizes, const char *const *symbols)
{
    if (rank > WORKER_MAX_RANK)
        return STATUS_FAIL("input '%s' has %zu dimensions, and the limit is %d", input->name, rank,
                           WORKER_MAX_RANK);
    input->element = element;
    input->declared.rank = rank;
    for (size_t axis = 0; axis < rank; axis++) {
        input->declared.sizes[axis] = sizes[axis];
        input->symbols[axis] = strdup(symbols && symbols[axis] ? symbols[axis] : "");
        if (!input->symbols[axis])
            return STATUS_FAIL("out of memory");
    }
    return true;
}

static struct input *find_input(const struct inputs *inputs, const struct worker_setting *setting)
{
    struct text known = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (!input->element)
            continue;
        if (strcmp(input->name, setting->name) == 0)
            return input;
        text_add(&known, "%s'%s'", known.length ? ", " : ", only ", input->name);
    }
    status_set_error("--%s: the model has no tensor input '%s'%s", setting->flag, setting->name,
                     known.bytes);
    return NULL;
}

static bool match_settings(const struct inputs *inputs, const struct worker_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct worker_setting *setting = &settings->items[i];
        if (setting->kind != WORKER_SETTING_SHAPE && setting->kind != WORKER_SETTING_RANGE &&
            setting->kind != WORKER_SETTING_INPUT)
            continue;
        if (*setting->name && !find_input(inputs, setting)) /* A folder is for all inputs. */
            return false;
    }
    return true;
}

bool inputs_make(struct inputs *inputs, input_binder *bind, void *context)
{
    const struct worker_settings *settings = inputs->settings;
    if (!match_settings(inputs, settings) || !token_axes_name(inputs) || !given_read(inputs) ||
        !shapes_settle(inputs, settings))
        return false;
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (input->element && !(values_choose(inputs, input) && bind(context, input)))
            return false;
    }
    return inputs_record(inputs);
}

uint64_t inputs_fingerprint(const struct inputs *inputs)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        if (!input->element)
            continue;
        bool is_random = values_are_random(input);
        struct text text = {0};
        text_add_shape(&text, &input->shape);
        text_add(&text, is_random && input->element->kind == ELEMENT_REAL ? " real " : " ");
        if (!input->given.source)
            values_describe(input, &text);
        sum += lw_hash_bytes(text.bytes, text.length,
                             lw_hash_text(input->name) +
                                 (is_random ? input->recipe.seed : input->given.fingerprint));
    }
    return sum;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        given_free(&inputs->items[i].given);
        for (size_t axis = 0; axis < inputs->items[i].declared.rank; axis++)
            free(inputs->items[i].symbols[axis]);
        free(inputs->items[i].name);
    }
    free(inputs->items);
}
