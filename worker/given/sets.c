#include "worker/given/sets.h"

#include "worker/given/files.h"
#include "worker/status.h"

#include "api/private.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool has_own_flag(const struct inputs *inputs, const struct input *input)
{
    return worker_setting_find(inputs->settings, WORKER_SETTING_INPUT, input->name) != NULL;
}

static bool is_waiting(const struct inputs *inputs, const struct input *input)
{
    return input->element && !input->given.source && !has_own_flag(inputs, input);
}

static struct text input_names(const struct inputs *inputs)
{
    struct text names = {0};
    for (size_t i = 0; i < inputs->count; i++)
        text_add(&names, "%s'%s'", i ? ", " : "", inputs->items[i].name);
    return names;
}

struct input *set_only_input(const struct inputs *inputs, const char *value)
{
    if (inputs->count == 1 && inputs->items->element)
        return inputs->items;
    if (inputs->count)
        status_set_error("say which input '%s' is for, as in --input INPUT=%s: the model has %s",
                         value, value, input_names(inputs).bytes);
    else
        status_set_error("--input: the model has no inputs");
    return NULL;
}

/* The N of a name such as "input_N.pb", or else -1. */
static long position_in(const char *name, const char *start, const char *ending)
{
    if (strncmp(name, start, strlen(start)) != 0 || !isdigit((unsigned char)name[strlen(start)]))
        return -1;
    char *end;
    long position = strtol(name + strlen(start), &end, 10);
    return strcmp(end, ending) == 0 ? position : -1;
}

/* numpy.savez calls its unnamed arrays arr_0, arr_1 and so on. */
static bool give_archive(struct inputs *inputs, const struct npz *npz)
{
    bool has_match = false;
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        struct text unnamed = {0};
        text_add(&unnamed, "arr_%zu", i);
        const struct npz_array *array = file_find_array(npz, input->name);
        array = array ? array : file_find_array(npz, unnamed.bytes);
        has_match |= array != NULL;
        if (array && is_waiting(inputs, input) && !file_give_array(input, npz, array))
            return false;
    }
    if (has_match)
        return true;
    struct text arrays = {0};
    file_list_arrays(npz, &arrays);
    return STATUS_FAIL("'%s' has the arrays %s, but the model's inputs are %s", npz->path,
                       arrays.bytes, inputs->count ? input_names(inputs).bytes : "none");
}

static bool give_file(struct inputs *inputs, const char *path)
{
    enum file_format format;
    FILE *stream = file_open(path, &format);
    if (!stream)
        return false;
    bool ok;
    if (format == FILE_NPZ && inputs->count != 1) {
        struct npz npz;
        ok = npz_open(&npz, fileno(stream), path) && give_archive(inputs, &npz);
        npz_free(&npz);
    } else {
        struct input *input = set_only_input(inputs, path);
        ok = input && (!is_waiting(inputs, input) || file_give_stream(input, stream, format, path));
    }
    fclose(stream);
    return ok;
}

/* A folder's file that may be for an input. */
struct member {
    char *path;
    long position;           /* Or -1. */
    struct input *named;     /* The input that it names, or null. */
    struct onnx_value value; /* Of an input_N.pb, which has the name inside. */
    bool has_name;
};

static struct input *input_named(const struct inputs *inputs, const void *name, size_t length)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (length && strlen(inputs->items[i].name) == length &&
            memcmp(inputs->items[i].name, name, length) == 0)
            return &inputs->items[i];
    return NULL;
}

static bool read_name_inside(const struct inputs *inputs, struct member *member)
{
    enum file_format format;
    FILE *stream = file_open(member->path, &format);
    if (!stream)
        return false;
    bool ok = format != FILE_ONNX || onnx_value_open(&member->value, stream, member->path);
    fclose(stream);
    struct protobuf name = onnx_value_name(&member->value);
    member->has_name = name.size != 0;
    member->named = input_named(inputs, name.at, name.size);
    return ok;
}

static bool identify(const struct inputs *inputs, const char *folder, const char *name,
                     struct member *member)
{
    member->position = -1;
    const char *ending = strrchr(name, '.');
    if (!ending || (strcmp(ending, ".pb") != 0 && strcmp(ending, ".npy") != 0))
        return true;
    if (asprintf(&member->path, "%s/%s", folder, name) < 0) {
        member->path = NULL;
        return STATUS_FAIL("out of memory");
    }
    member->position = position_in(name, "input_", ending);
    if (member->position >= 0 && !read_name_inside(inputs, member))
        return false;
    /* Keras calls its inputs input_1, input_2 ..., and input_1.pb is still the second. */
    if (!member->named && !member->value.bytes)
        member->named = input_named(inputs, name, (size_t)(ending - name));
    return true;
}

static bool give_member(const struct inputs *inputs, struct input *input,
                        const struct member *member)
{
    if (input->given.source)
        return STATUS_FAIL("both '%s' and '%s' are for input '%s'", input->given.source,
                           member->path, input->name);
    if (!is_waiting(inputs, input))
        return true;
    return member->value.bytes ? file_give_onnx(input, &member->value)
                               : file_give(input, member->path);
}

static bool refuse_folder(const struct inputs *inputs, const char *folder,
                          struct dirent *const *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (position_in(entries[i]->d_name, "test_data_set_", "") >= 0)
            return STATUS_FAIL("'%s' holds sets of inputs: give one, as in --input %s/%s", folder,
                               folder, entries[i]->d_name);
    return STATUS_FAIL("'%s' has no input_N.pb, and no INPUT.npy for any of %s", folder,
                       input_names(inputs).bytes);
}

/* Once any file names an input, one with another name is for an input that this model lacks. */
static bool give_members(struct inputs *inputs, const struct member *members, size_t count,
                         bool *has_match)
{
    bool names_fit = false;
    for (size_t i = 0; i < count; i++)
        names_fit |= members[i].named != NULL;
    for (const struct member *member = members; member < members + count; member++) {
        struct input *input = member->named;
        if (!input && (member->position < 0 || (names_fit && member->has_name)))
            continue;
        if (!input && (size_t)member->position >= inputs->count)
            return STATUS_FAIL("there is no input for '%s': the model has only %zu", member->path,
                               inputs->count);
        *has_match = true;
        if (!give_member(inputs, input ? input : &inputs->items[member->position], member))
            return false;
    }
    return true;
}

static bool give_folder(struct inputs *inputs, const char *path)
{
    struct dirent **entries;
    int found = scandir(path, &entries, NULL, versionsort);
    if (found < 0)
        return STATUS_FAIL("cannot read '%s': %s", path, strerror(errno));
    size_t count = (size_t)found, length = strlen(path);
    while (length && path[length - 1] == '/')
        length--;
    char *folder = strndup(path, length);
    struct member *members = calloc(count + 1, sizeof *members);
    bool ok = (folder && members) || STATUS_FAIL("out of memory"), has_match = !inputs->count;
    for (size_t i = 0; ok && i < count; i++)
        ok = identify(inputs, folder, entries[i]->d_name, &members[i]);
    ok = ok && give_members(inputs, members, count, &has_match) &&
         (has_match || refuse_folder(inputs, folder, entries, count));
    for (size_t i = 0; i < count; i++) {
        if (members) {
            free(members[i].path);
            free(members[i].value.bytes);
        }
        free(entries[i]);
    }
    free(members);
    free(folder);
    free((void *)entries);
    return ok;
}

static void warn_of_lacking(const struct inputs *inputs, const char *path)
{
    struct text lacking = {0}, message = {0};
    for (size_t i = 0; i < inputs->count; i++)
        if (is_waiting(inputs, &inputs->items[i]))
            text_add(&lacking, "%s%s", lacking.length ? ", " : "", inputs->items[i].name);
    text_add(&message, "Values were generated for the inputs that %s lacks: %s.", path,
             lacking.bytes);
    if (lacking.length)
        lapwing_private_warn("inputs_not_given", message.bytes);
}

bool set_give(struct inputs *inputs, const char *path)
{
    if (!(file_is_folder(path) ? give_folder : give_file)(inputs, path))
        return false;
    warn_of_lacking(inputs, path);
    return true;
}
