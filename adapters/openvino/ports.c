#include "ports.h"

#include "api.h"

#include "worker/status.h"

#include "base/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct port *ports_find(const struct ports *ports, const char *name)
{
    for (size_t i = 0; i < ports->count; i++)
        if (strcmp(ports->items[i].name, name) == 0)
            return &ports->items[i];
    return NULL;
}

bool port_has_rank(const struct port *port)
{
    return port->shape.rank.min == port->shape.rank.max && port->shape.rank.min >= 0;
}

static bool read_port(struct port *port, const struct ov_output_const_port *theirs, size_t index)
{
    char *name = NULL, numbered[32];
    snprintf(numbered, sizeof numbered, "input%zu", index);
    port->name = strdup(ov.port_get_any_name(theirs, &name) == LW_OV_OK ? name : numbered);
    ov.free(name);
    return (port->name || STATUS_FAIL("out of memory")) &&
           openvino_ok(ov.port_get_element_type(theirs, &port->element)) &&
           openvino_ok(ov.port_get_partial_shape(theirs, &port->shape));
}

/* The C API lists no input's names, but tells the first name of the input that has a given one. */
static bool prefer_name(struct ports *ports, const struct ov_model *model, const char *name)
{
    struct ov_output_const_port *theirs;
    if (ports_find(ports, name) || ov.model_const_input_by_name(model, name, &theirs) != LW_OV_OK)
        return true;
    char *first = NULL;
    struct port *port =
        ov.port_get_any_name(theirs, &first) == LW_OV_OK ? ports_find(ports, first) : NULL;
    ov.free(first);
    ov.output_const_port_free(theirs);
    if (!port)
        return true;
    char *copy = strdup(name);
    if (!copy)
        return STATUS_FAIL("out of memory");
    free(port->name);
    port->name = copy;
    return true;
}

bool ports_read(struct ports *ports, const struct ov_model *model, const struct onnx_graph *graph,
                const struct worker_settings *settings)
{
    size_t count = 0;
    bool ok = openvino_ok(ov.model_inputs_size(model, &count));
    for (size_t i = 0; ok && i < count; i++) {
        struct port *port = LW_PUSH(ports->items, ports->count);
        struct ov_output_const_port *theirs = NULL;
        ok = (port || STATUS_FAIL("out of memory")) &&
             openvino_ok(ov.model_const_input_by_index(model, i, &theirs)) &&
             read_port(port, theirs, i);
        ov.output_const_port_free(theirs);
    }
    for (size_t i = 0; ok && i < graph->input_count; i++)
        ok = prefer_name(ports, model, graph->inputs[i].name);
    for (size_t i = 0; ok && !graph->input_count && i < settings->count; i++)
        if (settings->items[i].kind != WORKER_SETTING_PROVIDER)
            ok = prefer_name(ports, model, settings->items[i].name);
    return ok;
}

static bool fix_rank(const struct port *port, size_t index, const struct ov_model *model,
                     const struct worker_settings *settings)
{
    const struct worker_setting *flag =
        worker_setting_find(settings, WORKER_SETTING_SHAPE, port->name);
    if (!flag) {
        struct text remedy = {0};
        text_add_flag(&remedy, "shape", port->name, "AxBxC");
        return STATUS_FAIL("input '%s' may have any number of dimensions, and OpenVINO must know "
                           "how many: give %s",
                           port->name, remedy.bytes);
    }
    lw_ov_dimension sizes[WORKER_MAX_RANK];
    for (size_t axis = 0; axis < WORKER_MAX_RANK; axis++)
        sizes[axis] = (lw_ov_dimension){-1, -1};
    int64_t rank = (int64_t)flag->parsed.shape.rank;
    lw_ov_partial_shape shape = {{rank, rank}, sizes};
    return openvino_ok(ov.model_reshape_by_port_indexes(model, &index, &shape, 1));
}

bool ports_fix_ranks(const struct ports *ports, const struct ov_model *model,
                     const struct worker_settings *settings)
{
    for (size_t i = 0; i < ports->count; i++)
        if (!port_has_rank(&ports->items[i]) && !fix_rank(&ports->items[i], i, model, settings))
            return false;
    return true;
}

void ports_free(struct ports *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        free(ports->items[i].name);
        ov.partial_shape_free(&ports->items[i].shape);
        ov.tensor_free(ports->items[i].tensor);
    }
    free(ports->items);
}
