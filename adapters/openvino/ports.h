/* A model's inputs as OpenVINO has them, under the names that the user knows. */
#ifndef LW_OPENVINO_PORTS_H
#define LW_OPENVINO_PORTS_H

#include "abi.h"
#include "onnx_graph.h"

struct port {
    char *name;
    lw_ov_element element;
    lw_ov_partial_shape shape;
    struct ov_tensor *tensor; /* Null until it is given values. */
};

/* In OpenVINO's order. Zeroed at first. */
struct ports {
    struct port *items;
    size_t count;
};

/* Of an input's several names, it takes the ONNX file's, or else one that a flag uses. */
bool ports_read(struct ports *ports, const struct ov_model *model, const struct onnx_graph *graph,
                const struct worker_settings *settings);

/* OpenVINO cannot compile an input of unknown rank, so each such gets that of its --shape. */
bool ports_fix_ranks(const struct ports *ports, const struct ov_model *model,
                     const struct worker_settings *settings);

/* Null if there is none. */
struct port *ports_find(const struct ports *ports, const char *name);

bool port_has_rank(const struct port *port);

void ports_free(struct ports *ports);

#endif
