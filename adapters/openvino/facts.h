/* The settings that decide a result, as OpenVINO reports them for a compiled model. */
#ifndef LW_OPENVINO_FACTS_H
#define LW_OPENVINO_FACTS_H

#include "device.h"
#include "onnx_graph.h"

void facts_record(const struct device *device, const struct ov_compiled_model *model,
                  const struct onnx_graph *graph, const struct worker_settings *settings);

#endif
