/* Finding and loading ONNX Runtime, and reading its errors. */
#ifndef LW_ONNXRUNTIME_RUNTIME_H
#define LW_ONNXRUNTIME_RUNTIME_H

#include <onnxruntime_c_api.h>

#include <stdbool.h>

/* Set by runtime_load. Only the calls of API `ort_version` and earlier exist. */
extern const OrtApi *ort;
extern uint32_t ort_version;

/* Loads `path`, or if that is null the first usable copy. */
bool runtime_load(const char *path);

/* Records the version and path of the copy that was loaded. */
void runtime_record(void);

/* An environment without telemetry, whose warnings go to the recording. Null on failure. */
OrtEnv *runtime_environment(void);

/* Takes what a call returned. An error is released, and becomes the worker's own. */
bool runtime_ok(OrtStatus *status);

#endif
