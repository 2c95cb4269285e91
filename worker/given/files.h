/* Giving an input the tensors of one file. A failure becomes the worker's error. */
#ifndef LW_WORKER_FILES_H
#define LW_WORKER_FILES_H

#include "worker/given/npz.h"
#include "worker/given/onnx_value.h"
#include "worker/inputs/inputs.h"

enum file_format {
    FILE_NPY,
    FILE_NPZ,
    FILE_ONNX
};

bool file_is_folder(const char *path);

/* Opens it, and tells its format by its first byte. Null on failure. */
FILE *file_open(const char *path, enum file_format *format);

/* Each sets the input's source and tensors, which keep the file's type. */
bool file_give(struct input *input, const char *path);
bool file_give_stream(struct input *input, FILE *stream, enum file_format format, const char *path);
bool file_give_array(struct input *input, const struct npz *npz, const struct npz_array *array);
bool file_give_onnx(struct input *input, const struct onnx_value *value);

/* Null if there is none of that name. */
const struct npz_array *file_find_array(const struct npz *npz, const char *name);
void file_list_arrays(const struct npz *npz, struct text *text);

#endif
