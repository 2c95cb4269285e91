#include "worker/given/files.h"

#include "worker/inputs/shapes.h"
#include "worker/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool file_is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

/* No ONNX value starts as either of NumPy's files does. */
FILE *file_open(const char *path, enum file_format *format)
{
    FILE *stream = fopen(path, "rbe");
    int first = stream ? getc(stream) : EOF;
    if (stream && !ferror(stream)) {
        *format = first == 0x93 ? FILE_NPY : first == 'P' ? FILE_NPZ : FILE_ONNX;
        ungetc(first, stream);
        return stream;
    }
    status_set_error("cannot read '%s': %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    return NULL;
}

static bool set_source(struct input *input, const char *source)
{
    free(input->given.source);
    input->given.source = strdup(source);
    return input->given.source || STATUS_FAIL("out of memory");
}

/* The shape is checked first, so that a wrong array is refused before it is inflated. */
static bool load_array(void *context, const struct npy *npy)
{
    struct input *input = context;
    if (!set_source(input, npy->path) || !shapes_check(input, &npy->shape, npy->path))
        return false;
    struct tensor *tensor = tensor_list_add(&input->given.tensors, npy->path);
    return tensor && npy_load(npy, input->element, tensor);
}

bool file_give_array(struct input *input, const struct npz *npz, const struct npz_array *array)
{
    return npz_read(npz, array, load_array, input);
}

const struct npz_array *file_find_array(const struct npz *npz, const char *name)
{
    for (size_t i = 0; i < npz->count; i++)
        if (strcmp(npz->arrays[i].name, name) == 0)
            return &npz->arrays[i];
    return NULL;
}

void file_list_arrays(const struct npz *npz, struct text *text)
{
    for (size_t i = 0; i < npz->count; i++)
        text_add(text, "%s'%s'", i ? ", " : "", npz->arrays[i].name);
}

static bool give_archive(struct input *input, const struct npz *npz)
{
    const struct npz_array *array = file_find_array(npz, input->name);
    if (array || npz->count == 1)
        return file_give_array(input, npz, array ? array : npz->arrays);
    if (!input->is_sequence) {
        struct text names = {0};
        file_list_arrays(npz, &names);
        return STATUS_FAIL("'%s' has no array '%s', only %s", npz->path, input->name, names.bytes);
    }
    for (size_t i = 0; i < npz->count; i++)
        if (!file_give_array(input, npz, &npz->arrays[i]))
            return false;
    return set_source(input, npz->path);
}

bool file_give_onnx(struct input *input, const struct onnx_value *value)
{
    struct tensor_list *tensors = &input->given.tensors;
    if (!set_source(input, value->path))
        return false;
    if (input->is_optional && onnx_value_is_absent(value, input->is_sequence)) {
        input->element = NULL;
        return true;
    }
    bool ok = onnx_value_load(value, input->is_sequence, input->is_optional, tensors);
    for (size_t i = 0; ok && i < tensors->count; i++)
        ok = shapes_check(input, &tensors->items[i].shape, value->path);
    return ok;
}

bool file_give_stream(struct input *input, FILE *stream, enum file_format format, const char *path)
{
    if (format == FILE_NPY) {
        struct stat file;
        bool has_size = fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode);
        struct npy npy;
        return npy_open(&npy, stream, path, has_size ? (uint64_t)file.st_size : UINT64_MAX) &&
               load_array(input, &npy);
    }
    if (format == FILE_NPZ) {
        struct npz npz;
        bool ok = npz_open(&npz, fileno(stream), path) && give_archive(input, &npz);
        npz_free(&npz);
        return ok;
    }
    struct onnx_value value;
    bool ok = onnx_value_open(&value, stream, path) && file_give_onnx(input, &value);
    free(value.bytes);
    return ok;
}

bool file_give(struct input *input, const char *path)
{
    enum file_format format;
    FILE *stream = file_open(path, &format);
    if (!stream)
        return false;
    bool ok = file_give_stream(input, stream, format, path);
    fclose(stream);
    return ok;
}
