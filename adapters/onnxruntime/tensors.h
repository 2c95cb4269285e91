/* Between the runtime's values and the worker's inputs and outputs. */
#ifndef LW_ONNXRUNTIME_TENSORS_H
#define LW_ONNXRUNTIME_TENSORS_H

#include "api.h"

/* Declares the model's inputs, and binds a tensor to each. */
bool tensors_bind_inputs(const OrtSession *model, OrtIoBinding *binding, struct inputs *inputs);

/* The elements stay the binding's, until its outputs are bound again. */
bool tensors_list_outputs(const OrtSession *model, const OrtIoBinding *binding,
                          struct outputs *outputs);

#endif
