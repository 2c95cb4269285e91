/* Names for the axes of a Hugging Face model that has lost them, as in OpenVINO's format. */
#ifndef LW_WORKER_TOKEN_AXES_H
#define LW_WORKER_TOKEN_AXES_H

#include "worker/inputs/inputs.h"

/* Gives the names of Optimum's ONNX exports, so that a mask follows its ids and one --dim suits a
 * model in both formats. Does nothing unless the model has "input_ids" and names no axis. */
bool token_axes_name(struct inputs *inputs);

#endif
