/* Between the worker's inputs and outputs, and OpenVINO's tensors. */
#ifndef LW_OPENVINO_TENSORS_H
#define LW_OPENVINO_TENSORS_H

#include "ports.h"

#include "worker/runtime.h"

/* Gives each port its tensor. An ONNX file's inputs are declared as ONNX Runtime would declare
 * them, so that both get the same values. */
bool tensors_make_inputs(struct ports *ports, const struct onnx_graph *graph,
                         struct inputs *inputs);

bool tensors_bind_inputs(const struct ports *ports, struct ov_infer_request *request);

/* The elements last until the request's next run. */
bool tensors_list_outputs(const struct ov_compiled_model *model,
                          const struct ov_infer_request *request, const struct onnx_graph *graph,
                          struct outputs *outputs);

#endif
