#include "onnx_graph.h"

#include "worker/given/protobuf.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

/* The fields' numbers in onnx.proto. */
enum {
    MODEL_GRAPH = 7,
    GRAPH_NODE = 1,
    GRAPH_INITIALIZER = 5,
    GRAPH_INPUT = 11,
    GRAPH_OUTPUT = 12,
    GRAPH_SPARSE_INITIALIZER = 15,
    NODE_OPERATOR = 4,
    SPARSE_VALUES = 1,
    TENSOR_NAME = 8,
    VALUE_NAME = 1,
    VALUE_TYPE = 2,
    TYPE_TENSOR = 1,
    TYPE_OPTIONAL = 9,
    OPTIONAL_TYPE = 1,
    TENSOR_TYPE_ELEMENT = 1,
    TENSOR_TYPE_SHAPE = 2,
    SHAPE_DIMENSION = 1,
    DIMENSION_SIZE = 1,
    DIMENSION_NAME = 2
};

static bool take(struct protobuf *message, uint32_t number, enum protobuf_wire wire,
                 struct protobuf_field *field)
{
    while (protobuf_next(message, field))
        if (field->number == number && field->wire == wire)
            return true;
    return false;
}

/* A string or a message. Its `at` is null if there is none. */
static struct protobuf part(struct protobuf message, uint32_t number)
{
    struct protobuf_field field;
    return take(&message, number, PROTOBUF_BYTES, &field) ? field.bytes : (struct protobuf){0};
}

static char *copy_string(struct protobuf string)
{
    return strndup(string.at ? (const char *)string.at : "", string.size);
}

static bool read_shape(struct onnx_input *input, struct protobuf shape)
{
    input->has_shape = shape.at != NULL;
    for (struct protobuf_field field; take(&shape, SHAPE_DIMENSION, PROTOBUF_BYTES, &field);) {
        size_t axis = input->shape.rank++;
        if (axis >= WORKER_MAX_RANK)
            continue;
        struct protobuf dimension = field.bytes, name = part(dimension, DIMENSION_NAME);
        bool is_fixed = take(&dimension, DIMENSION_SIZE, PROTOBUF_VARINT, &field);
        input->shape.sizes[axis] = is_fixed && field.value <= INT64_MAX ? (int64_t)field.value : -1;
        input->symbols[axis] = name.size ? copy_string(name) : NULL;
        if (name.size && !input->symbols[axis])
            return false;
    }
    return true;
}

static bool add_input(struct onnx_graph *graph, struct protobuf value)
{
    struct onnx_input *input = LW_PUSH(graph->inputs, graph->input_count);
    if (!input)
        return false;
    input->name = copy_string(part(value, VALUE_NAME));
    struct protobuf type = part(value, VALUE_TYPE), optional = part(type, TYPE_OPTIONAL);
    struct protobuf tensor = part(optional.at ? part(optional, OPTIONAL_TYPE) : type, TYPE_TENSOR);
    struct protobuf shape = part(tensor, TENSOR_TYPE_SHAPE);
    struct protobuf_field element;
    if (take(&tensor, TENSOR_TYPE_ELEMENT, PROTOBUF_VARINT, &element))
        input->element_type = element.value;
    return input->name && read_shape(input, shape);
}

static bool add_output(struct onnx_graph *graph, struct protobuf value)
{
    char **name = LW_PUSH(graph->outputs, graph->output_count);
    if (name)
        *name = copy_string(part(value, VALUE_NAME));
    return name && *name;
}

static void free_input(struct onnx_input *input)
{
    free(input->name);
    for (size_t axis = 0; axis < WORKER_MAX_RANK; axis++)
        free(input->symbols[axis]);
}

static bool is_string(struct protobuf string, const char *text)
{
    return string.size && strlen(text) == string.size && memcmp(text, string.at, string.size) == 0;
}

static void drop_input(struct onnx_graph *graph, struct protobuf name)
{
    for (size_t i = 0; i < graph->input_count; i++) {
        struct onnx_input *input = &graph->inputs[i];
        if (is_string(name, input->name)) {
            free_input(input);
            memmove(input, input + 1, (--graph->input_count - i) * sizeof *input);
            return;
        }
    }
}

bool onnx_graph_read(struct onnx_graph *graph, const void *bytes, size_t size)
{
    *graph = (struct onnx_graph){0};
    const struct protobuf whole = part((struct protobuf){bytes, size}, MODEL_GRAPH);
    struct protobuf_field field;
    for (struct protobuf rest = whole; protobuf_next(&rest, &field);) {
        if (field.wire == PROTOBUF_BYTES &&
            ((field.number == GRAPH_INPUT && !add_input(graph, field.bytes)) ||
             (field.number == GRAPH_OUTPUT && !add_output(graph, field.bytes))))
            return false;
    }
    for (struct protobuf rest = whole; protobuf_next(&rest, &field);) {
        if (field.wire == PROTOBUF_BYTES && field.number == GRAPH_NODE)
            graph->quantises_dynamically |=
                is_string(part(field.bytes, NODE_OPERATOR), "DynamicQuantizeLinear");
        if (field.wire == PROTOBUF_BYTES && field.number == GRAPH_INITIALIZER)
            drop_input(graph, part(field.bytes, TENSOR_NAME));
        if (field.wire == PROTOBUF_BYTES && field.number == GRAPH_SPARSE_INITIALIZER)
            drop_input(graph, part(part(field.bytes, SPARSE_VALUES), TENSOR_NAME));
    }
    return true;
}

void onnx_graph_free(struct onnx_graph *graph)
{
    for (size_t i = 0; i < graph->input_count; i++)
        free_input(&graph->inputs[i]);
    for (size_t i = 0; i < graph->output_count; i++)
        free(graph->outputs[i]);
    free(graph->inputs);
    free((void *)graph->outputs);
    *graph = (struct onnx_graph){0};
}
