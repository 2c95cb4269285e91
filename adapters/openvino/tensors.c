#include "tensors.h"

#include "api.h"
#include "elements.h"

#include "worker/inputs/values.h"
#include "worker/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* `in_file` may be null. */
static bool declare_port(struct inputs *inputs, const struct port *port,
                         const struct onnx_input *in_file)
{
    const struct element *element = elements_from_number(port->element);
    if (!element)
        return STATUS_FAIL("input '%s' has an element type that bench cannot make", port->name);
    struct input *input = inputs_add(inputs, port->name);
    if (!input)
        return false;
    input->any_rank = !port_has_rank(port);
    size_t rank = input->any_rank ? 0 : (size_t)port->shape.rank.min;
    int64_t sizes[WORKER_MAX_RANK];
    for (size_t axis = 0; axis < rank && axis < WORKER_MAX_RANK; axis++) {
        lw_ov_dimension size = port->shape.dims[axis];
        sizes[axis] = size.min == size.max ? size.min : -1;
    }
    bool has_symbols = in_file && in_file->shape.rank == rank;
    return input_declare_tensor(input, element, rank, sizes,
                                has_symbols ? (const char *const *)in_file->symbols : NULL);
}

/* No node reads it, so OpenVINO has dropped it. Its flags and its dimensions' names still hold. */
static bool declare_unused(struct inputs *inputs, const struct onnx_input *in_file)
{
    const struct element *element = element_of_onnx(in_file->element_type);
    struct input *input = inputs_add(inputs, in_file->name);
    if (!input || !element)
        return input != NULL;
    input->any_rank = !in_file->has_shape;
    return input_declare_tensor(input, element, in_file->shape.rank, in_file->shape.sizes,
                                (const char *const *)in_file->symbols);
}

static bool is_in_file(const struct onnx_graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->input_count; i++)
        if (strcmp(graph->inputs[i].name, name) == 0)
            return true;
    return false;
}

static bool check_bounds(const struct port *port, const struct input *input)
{
    for (size_t axis = 0; port_has_rank(port) && axis < input->shape.rank; axis++) {
        lw_ov_dimension bounds = port->shape.dims[axis];
        int64_t size = input->shape.sizes[axis];
        bool is_low = size < bounds.min;
        if (is_low || (bounds.max >= 0 && size > bounds.max))
            return STATUS_FAIL("axis %zu of input '%s' must be at %s %" PRId64 ", and is %" PRId64
                               ": give its size with --shape",
                               axis, input->name, is_low ? "least" : "most",
                               is_low ? bounds.min : bounds.max, size);
    }
    return true;
}

static bool keep_string(void *strings, size_t index, const char *string)
{
    char *copy = strdup(string);
    ((char **)strings)[index] = copy;
    return copy || STATUS_FAIL("out of memory");
}

static bool fill_strings(const struct input *input, struct ov_tensor *tensor)
{
    if (!ov.tensor_set_string_data)
        return STATUS_FAIL("input '%s' holds strings, which need OpenVINO 2025.2 or later",
                           input->name);
    char **strings = (char **)calloc(input->count + 1, sizeof *strings);
    if (!strings)
        return STATUS_FAIL("out of memory");
    bool ok = values_fill_strings(input, keep_string, (void *)strings) &&
              openvino_ok(ov.tensor_set_string_data(tensor, (const char **)strings, input->count));
    for (size_t i = 0; i < input->count; i++)
        free(strings[i]);
    free((void *)strings);
    return ok;
}

static bool make_tensor(void *ports, const struct input *input)
{
    struct port *port = ports_find(ports, input->name);
    if (!port)
        return true;
    if (!check_bounds(port, input))
        return false;
    struct worker_shape shape = input->shape;
    status_advise("try smaller inputs with --dim or --shape");
    if (!openvino_ok(ov.tensor_create(
            port->element, (lw_ov_shape){(int64_t)shape.rank, shape.sizes}, &port->tensor)))
        return false;
    status_advise("");
    if (input->element->kind == ELEMENT_STRING)
        return fill_strings(input, port->tensor);
    void *elements;
    return input->count == 0 ||
           (openvino_ok(ov.tensor_data(port->tensor, &elements)) && values_fill(input, elements));
}

bool tensors_make_inputs(struct ports *ports, const struct onnx_graph *graph, struct inputs *inputs)
{
    bool ok = true;
    for (size_t i = 0; ok && i < graph->input_count; i++) {
        const struct onnx_input *in_file = &graph->inputs[i];
        const struct port *port = ports_find(ports, in_file->name);
        ok = port ? declare_port(inputs, port, in_file) : declare_unused(inputs, in_file);
    }
    for (size_t i = 0; ok && i < ports->count; i++)
        if (!is_in_file(graph, ports->items[i].name))
            ok = declare_port(inputs, &ports->items[i], NULL);
    return ok && inputs_make(inputs, make_tensor, ports);
}

bool tensors_bind_inputs(const struct ports *ports, struct ov_infer_request *request)
{
    bool ok = true;
    for (size_t i = 0; ok && i < ports->count; i++)
        ok = openvino_ok(
            ov.infer_request_set_input_tensor_by_index(request, i, ports->items[i].tensor));
    return ok;
}

static bool add_output(struct outputs *outputs, const char *name, const struct ov_tensor *tensor)
{
    lw_ov_element number;
    lw_ov_shape shape = {0};
    size_t bytes;
    void *elements = NULL;
    if (!openvino_ok(ov.tensor_get_element_type(tensor, &number)) ||
        !openvino_ok(ov.tensor_get_byte_size(tensor, &bytes)) ||
        (bytes && !openvino_ok(ov.tensor_data(tensor, &elements))))
        return false;
    /* Some releases refuse to give a scalar's shape. */
    lw_ov_status status = ov.tensor_get_shape(tensor, &shape);
    bool ok = (status == LW_OV_INVALID_C_PARAM || openvino_ok(status)) &&
              outputs_add(outputs, name, elements_from_number(number), (size_t)shape.rank,
                          shape.dims, elements);
    ov.shape_free(&shape);
    return ok;
}

static struct text name_of_output(const struct ov_compiled_model *model, size_t index)
{
    struct text text = {0};
    struct ov_output_const_port *port = NULL;
    char *name = NULL;
    if (ov.compiled_model_output_by_index(model, index, &port) == LW_OV_OK &&
        ov.port_get_any_name(port, &name) == LW_OV_OK)
        text_add(&text, "%s", name);
    else
        text_add(&text, "output%zu", index);
    ov.free(name);
    ov.output_const_port_free(port);
    return text;
}

/* An output takes on the names of the nodes that OpenVINO removes, but keeps its place. */
bool tensors_list_outputs(const struct ov_compiled_model *model,
                          const struct ov_infer_request *request, const struct onnx_graph *graph,
                          struct outputs *outputs)
{
    size_t count = 0;
    bool ok = openvino_ok(ov.compiled_model_outputs_size(model, &count));
    for (size_t i = 0; ok && i < count; i++) {
        struct text own = name_of_output(model, i);
        struct ov_tensor *tensor = NULL;
        ok = openvino_ok(ov.infer_request_get_output_tensor_by_index(request, i, &tensor)) &&
             add_output(outputs, graph->output_count == count ? graph->outputs[i] : own.bytes,
                        tensor);
        ov.tensor_free(tensor);
    }
    return ok;
}
