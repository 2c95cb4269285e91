/* What an ONNX file says of its inputs and outputs. OpenVINO's C API gives no names of dimensions,
 * and OpenVINO may drop an input or call it by another name. */
#ifndef LW_OPENVINO_ONNX_GRAPH_H
#define LW_OPENVINO_ONNX_GRAPH_H

#include "worker/settings.h"

struct onnx_input {
    char *name;
    uint64_t element_type; /* A TensorProto.DataType, or 0 if it is not a tensor. */
    bool has_shape;
    struct worker_shape shape; /* A dynamic size is negative. The rank may be over the limit. */
    char *symbols[WORKER_MAX_RANK]; /* Null for a size with no name. */
};

/* In the file's order. An input that has an initializer is a weight, and is left out. */
struct onnx_graph {
    struct onnx_input *inputs;
    char **outputs;
    size_t input_count, output_count;
    bool quantises_dynamically; /* It has a DynamicQuantizeLinear node. */
};

/* Reads no weights. Bytes that are no ONNX model give an empty graph. False when memory runs out.
 * Free the graph either way. */
bool onnx_graph_read(struct onnx_graph *graph, const void *bytes, size_t size);
void onnx_graph_free(struct onnx_graph *graph);

#endif
