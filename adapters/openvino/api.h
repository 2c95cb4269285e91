/* Loading OpenVINO, and reading its errors. */
#ifndef LW_OPENVINO_API_H
#define LW_OPENVINO_API_H

#include "abi.h"

#include "worker/runtime.h"

/* Set by openvino_load. A later call is null in a release that lacks it. */
extern struct lw_ov_api ov;

/* Loads `path`, or if that is null the first usable copy, and notes its version and file. */
bool openvino_load(const char *path, struct runtime_facts *facts);

/* Why the last call failed, in one line. */
struct text openvino_error(lw_ov_status status);

/* Takes what a call returned. An error becomes the worker's own. */
bool openvino_ok(lw_ov_status status);

#endif
