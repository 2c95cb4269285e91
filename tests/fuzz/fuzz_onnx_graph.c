/* An ONNX model's inputs and outputs, as they are read for OpenVINO. */
#include "harness.h"

#include "openvino/onnx_graph.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct onnx_graph graph;
    REQUIRE(onnx_graph_read(&graph, data, size));
    size_t named = 0;
    for (size_t i = 0; i < graph.input_count; i++) {
        const struct onnx_input *input = &graph.inputs[i];
        named += strlen(input->name);
        REQUIRE(input->has_shape || input->shape.rank == 0);
        for (size_t axis = 0; axis < WORKER_MAX_RANK; axis++) {
            REQUIRE(axis < input->shape.rank || !input->symbols[axis]);
            named += input->symbols[axis] ? strlen(input->symbols[axis]) : 0;
        }
    }
    for (size_t i = 0; i < graph.output_count; i++)
        named += strlen(graph.outputs[i]);
    REQUIRE(named <= size);
    onnx_graph_free(&graph);
    return 0;
}
