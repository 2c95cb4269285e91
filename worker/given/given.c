#include "worker/given/given.h"

#include "worker/given/files.h"
#include "worker/given/sets.h"
#include "worker/given/typed_shape.h"
#include "worker/given/typed_values.h"
#include "worker/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_missing(const char *path)
{
    struct stat file;
    return stat(path, &file) != 0 && (errno == ENOENT || errno == ENAMETOOLONG);
}

/* Text that is not values is taken for a file's name, unless it has a list's marks. */
static bool refuse_text(const char *text, const char *problem)
{
    if (file_is_folder(text))
        return STATUS_FAIL("'%s' is a folder, which is for all inputs: give --input %s", text,
                           text);
    if (!strpbrk(text, ",[]\"") && *text != '(')
        return STATUS_FAIL("cannot read '%s': %s", text, strerror(ENOENT));
    return STATUS_FAIL("'%.200s' is neither a file nor a list of values: %s", text, problem);
}

static bool give_typed(const struct inputs *inputs, struct input *input, const char *text)
{
    struct given *given = &input->given;
    const char *problem = typed_values_parse(text, &given->tensors);
    if (problem)
        return refuse_text(text, problem);
    if (input->is_sequence)
        return STATUS_FAIL("input '%s' is a sequence: give it a .pb or .npz file", input->name);
    given->is_typed = true;
    given->source = strdup("--input");
    if (!given->source)
        return STATUS_FAIL("out of memory");
    struct tensor *tensor = given->tensors.items;
    if (tensor->shape.rank == 0)
        return true;
    if (!tensor->count)
        tensor->element = input->element;
    if (!typed_shape_fit(inputs, input, tensor))
        return false;
    given->shape = &tensor->shape;
    return true;
}

static bool is_typed(const struct worker_setting *flag)
{
    return is_missing(flag->value) || (*flag->name && file_is_folder(flag->value));
}

static bool give_alone(struct inputs *inputs, const char *text)
{
    struct tensor_list tried = {0};
    const char *problem = typed_values_parse(text, &tried);
    tensor_list_free(&tried);
    if (problem)
        return refuse_text(text, problem);
    struct input *input = set_only_input(inputs, text);
    return input && (worker_setting_find(inputs->settings, WORKER_SETTING_INPUT, input->name) ||
                     give_typed(inputs, input, text));
}

/* An absent optional and an empty sequence have no tensor, so their dimensions need no size. */
static void take_file_shape(struct input *input)
{
    static const struct worker_shape empty = {1, {0}};
    struct given *given = &input->given;
    if (given->tensors.count) {
        given->shape = &given->tensors.items->shape;
        return;
    }
    while (input->declared.rank)
        free(input->symbols[--input->declared.rank]);
    input->any_rank = input->element != NULL;
    given->shape = input->element ? &empty : NULL;
}

static bool has_shape(const struct given *given, const struct worker_shape *shape)
{
    return given->tensors.count == 1 && given->shape->rank == shape->rank &&
           memcmp(given->shape->sizes, shape->sizes, shape->rank * sizeof *shape->sizes) == 0;
}

/* --shape may repeat a file's, since OpenVINO needs an unknown rank before any file is read. */
static bool check_flags(const struct input *input, const struct worker_settings *settings)
{
    const struct given *given = &input->given;
    if (worker_setting_find(settings, WORKER_SETTING_RANGE, input->name))
        return STATUS_FAIL("'%s' is %s, so --range cannot apply to it", input->name,
                           given->is_typed ? "given its values" : "read from a file");
    const struct worker_setting *flag =
        worker_setting_find(settings, WORKER_SETTING_SHAPE, input->name);
    return !flag || given->is_typed || has_shape(given, &flag->parsed.shape) ||
           STATUS_FAIL("'%s' is read from a file, so --shape cannot change its shape", input->name);
}

static bool convert(struct input *input, const struct worker_settings *settings)
{
    struct given *given = &input->given;
    for (size_t i = 0; i < given->tensors.count; i++) {
        struct tensor *tensor = &given->tensors.items[i];
        if (settings->has_rivals)
            given->fingerprint =
                tensor_hash(tensor, input->element->kind == ELEMENT_REAL, given->fingerprint);
        if (tensor->element != input->element && !given->is_typed)
            given->converted_from = tensor->element;
        struct text source = {0};
        if (input->is_sequence)
            text_add(&source, "tensor %zu of ", i);
        text_add(&source, "%s", given->source);
        if (!tensor_convert(tensor, input->element, input->name, source.bytes))
            return false;
    }
    return true;
}

/* Typed values come last, since files may give their dynamic axes a size. */
bool given_read(struct inputs *inputs)
{
    const struct worker_settings *settings = inputs->settings;
    const struct worker_setting *set = worker_setting_find(settings, WORKER_SETTING_INPUT, "");
    if (set && !(is_typed(set) ? give_alone : set_give)(inputs, set->value))
        return false;
    for (struct input *input = inputs->items; input != inputs->items + inputs->count; input++) {
        const struct worker_setting *flag =
            worker_setting_find(settings, WORKER_SETTING_INPUT, input->name);
        if (flag && !is_typed(flag) && !file_give(input, flag->value))
            return false;
        if (input->given.source && !input->given.is_typed)
            take_file_shape(input);
    }
    for (struct input *input = inputs->items; input != inputs->items + inputs->count; input++) {
        const struct worker_setting *flag =
            worker_setting_find(settings, WORKER_SETTING_INPUT, input->name);
        if (flag && !input->given.source && !give_typed(inputs, input, flag->value))
            return false;
        if (input->given.source && !(check_flags(input, settings) && convert(input, settings)))
            return false;
    }
    return true;
}

bool given_fill(const struct input *input, void *elements)
{
    const struct given *given = &input->given;
    const struct element *element = input->element;
    if (!input->count)
        return true;
    if (given->shape) {
        tensor_move_bytes(elements, given->tensors.items->elements,
                          element_bytes(element, input->count));
        return true;
    }
    long double value = element_load(element, given->tensors.items->elements, 0);
    for (size_t i = 0; i < input->count; i++)
        element_store(element, elements, i, value);
    return true;
}

bool given_fill_strings(const struct input *input,
                        bool (*set)(void *tensor, size_t index, const char *string), void *tensor)
{
    const struct given *given = &input->given;
    for (size_t i = 0; i < input->count; i++)
        if (!set(tensor, i, ((char **)given->tensors.items->elements)[given->shape ? i : 0]))
            return false;
    return true;
}

void given_describe(const struct given *given, struct text *text)
{
    text_add(text, "from %s", given->source);
    if (given->converted_from)
        text_add(text, ", converted from %s", given->converted_from->name);
}

void given_free(struct given *given)
{
    tensor_list_free(&given->tensors);
    free(given->source);
}
