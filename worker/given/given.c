#include "worker/given/given.h"

#include "worker/inputs/values.h"
#include "worker/status.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static void add_file_type(struct text *text, const struct npy *file)
{
    static const char kinds[] = "iufc";
    static const char *const stems[] = {"int", "uint", "float", "complex"};
    const char *number = strchr(kinds, file->kind);
    if (number)
        text_add(text, "%s%zu", stems[number - kinds], file->item_bytes * 8);
    else if (file->kind == 'V')
        text_add(text, "raw items of %zu bytes", file->item_bytes);
    else
        text_add(text, "%s", file->kind == 'b' ? "bool" : "strings");
}

static bool check_file_type(const struct input *input)
{
    const struct element *element = input->element;
    const struct npy *file = &input->given.file;
    if (!element->npy_kind)
        return STATUS_FAIL("input '%s' is %s, which is packed two to a byte and cannot be read "
                           "from a file: use --range",
                           input->name, element->name);
    if (element->kind == ELEMENT_STRING
            ? file->kind == 'U' || file->kind == 'S'
            : file->kind == element->npy_kind && file->item_bytes == element->bits / 8)
        return true;
    struct text held = {0};
    add_file_type(&held, file);
    return STATUS_FAIL("input '%s' is %s, but '%s' holds %s: save it with astype('%s')",
                       input->name, element->name, file->path, held.bytes,
                       element->kind == ELEMENT_STRING ? "str" : element->name);
}

static bool read_strings(const struct npy *file, values_string_setter *set, void *tensor)
{
    char *items = calloc(file->count + 1, file->item_bytes + 1);
    if (!items)
        return STATUS_FAIL("there is not enough memory to read '%s'", file->path);
    char *string = items + file->count * file->item_bytes;
    bool ok = npy_read(file, items);
    for (size_t i = 0; ok && i < file->count; i++)
        ok = npy_string(file, items + i * file->item_bytes, string) && set(tensor, i, string);
    free(items);
    return ok;
}

bool given_read(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        struct given *given = &input->given;
        const struct worker_setting *flag =
            worker_setting_find(inputs->settings, WORKER_SETTING_INPUT, input->name);
        if (!flag)
            continue;
        *given = (struct given){.source = flag->value,
                                .shape = &given->file.shape,
                                .fingerprint = lw_hash_text(flag->value)};
        if (!npy_open(&given->file, flag->value) || !check_file_type(input))
            return false;
    }
    return true;
}

bool given_fill(const struct input *input, void *elements)
{
    return npy_read(&input->given.file, elements);
}

bool given_fill_strings(const struct input *input, values_string_setter *set, void *tensor)
{
    return read_strings(&input->given.file, set, tensor);
}

void given_describe(const struct given *given, struct text *text)
{
    text_add(text, "from %s", given->source);
}

void given_free(struct given *given)
{
    npy_close(&given->file);
}
