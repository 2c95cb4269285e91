/* Reading a model's file: with OpenVINO, and for what its C API does not tell. */
#ifndef LW_OPENVINO_MODEL_FILE_H
#define LW_OPENVINO_MODEL_FILE_H

#include "abi.h"
#include "onnx_graph.h"

struct model_file {
    struct onnx_graph graph; /* Empty for a model of any other kind. */
    bool keeps_state;        /* From one run to the next, as a language model's cache. */
};

/* Free the graph either way. */
bool model_file_inspect(struct model_file *file, const char *path);

/* Null on failure. */
struct ov_model *model_file_read(const struct ov_core *core, const char *path);

#endif
