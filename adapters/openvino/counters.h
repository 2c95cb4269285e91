/* OpenVINO's performance counters, read after each run. */
#ifndef LW_OPENVINO_COUNTERS_H
#define LW_OPENVINO_COUNTERS_H

#include "abi.h"

#include "worker/operator_events.h"

/* Zeroed at first. */
struct counters {
    lw_ov_counters nodes; /* The first reading, for its names. */
    int64_t **readings;   /* For each run, each node's average in microseconds. */
    size_t runs;
};

/* Call it once after every run of the compiled model. */
bool counters_read(struct counters *counters, const struct ov_infer_request *request);

/* The counters tell no starts, so a run's nodes are laid end to end. */
bool counters_list_events(const struct counters *counters, struct operator_events *events);

void counters_free(struct counters *counters);

#endif
