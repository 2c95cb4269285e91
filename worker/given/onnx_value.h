/* Reading ONNX's .pb files. A failure becomes the worker's error. */
#ifndef LW_WORKER_ONNX_VALUE_H
#define LW_WORKER_ONNX_VALUE_H

#include "worker/given/protobuf.h"
#include "worker/given/tensor.h"

#include <stdio.h>

/* A TensorProto, a SequenceProto or an OptionalProto. Nothing in the file says which. */
struct onnx_value {
    const char *path;
    unsigned char *bytes; /* The caller frees them, whether or not onnx_value_open succeeds. */
    size_t size;
};

/* Reads all of a stream, which may be a pipe. */
bool onnx_value_open(struct onnx_value *value, FILE *stream, const char *path);

/* Empty if it has none. */
struct protobuf onnx_value_name(const struct onnx_value *value);

/* Whether it is an optional without a value, if it is meant for an optional input. */
bool onnx_value_is_absent(const struct onnx_value *value, bool is_sequence);

/* Adds its tensors: just one, unless it is meant for a sequence. Call it only once. */
bool onnx_value_load(const struct onnx_value *value, bool is_sequence, bool is_optional,
                     struct tensor_list *tensors);

#endif
