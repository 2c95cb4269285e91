#include "worker/given/typed_shape.h"

#include "worker/status.h"

#include <math.h>
#include <string.h>

/* Negative unless --dim or another input gives it. */
static int64_t size_of(const struct inputs *inputs, const char *symbol)
{
    const struct worker_settings *settings = inputs->settings;
    const struct worker_setting *dim = worker_setting_find(settings, WORKER_SETTING_DIM, symbol);
    if (dim)
        return dim->parsed.size;
    for (size_t i = 0; *symbol && i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        const struct worker_setting *flag =
            worker_setting_find(settings, WORKER_SETTING_SHAPE, input->name);
        const struct worker_shape *shape = flag ? &flag->parsed.shape : input->given.shape;
        for (size_t axis = 0; shape && axis < shape->rank && axis < input->declared.rank; axis++)
            if (strcmp(input->symbols[axis], symbol) == 0)
                return shape->sizes[axis];
    }
    return -1;
}

bool typed_shape_fit(const struct inputs *inputs, const struct input *input, struct tensor *tensor)
{
    const struct worker_setting *flag =
        worker_setting_find(inputs->settings, WORKER_SETTING_SHAPE, input->name);
    bool is_free = input->any_rank || (input->may_be_any_rank && tensor->count != 1);
    if (!flag && (tensor->shape.rank > 1 || is_free))
        return true;
    struct worker_shape shape = flag ? flag->parsed.shape : input->declared;
    int64_t *rest = NULL;
    long double known = 1;
    for (size_t axis = 0; axis < shape.rank; axis++) {
        int64_t *size = &shape.sizes[axis];
        *size = *size < 0 ? size_of(inputs, input->symbols[axis]) : *size;
        if (*size < 0) {
            *size = 1;
            rest = size;
        }
        known *= (long double)*size;
    }
    long double count = (long double)tensor->count;
    if (rest && known > 0 ? fmodl(count, known) != 0 : count != known)
        return STATUS_FAIL("input '%s' takes %s%.0Lf value%s, but --input gives %zu", input->name,
                           rest ? "a multiple of " : "", known, known == 1 ? "" : "s",
                           tensor->count);
    if (rest && known > 0)
        *rest = (int64_t)(count / known);
    tensor->shape = shape;
    return true;
}
