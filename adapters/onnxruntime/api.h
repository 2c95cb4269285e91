/* Loading ONNX Runtime, and reading its errors. */
#ifndef LW_ONNXRUNTIME_API_H
#define LW_ONNXRUNTIME_API_H

#include "abi.h"

#include "worker/runtime.h"

/* Set by ort_load. Only the calls of API `ort_version` and earlier exist. */
extern const union lw_ort_api *ort;
extern uint32_t ort_version;

/* Loads `path`, or if that is null the first usable copy, and notes its version and file. */
bool ort_load(const char *path, struct runtime_facts *facts);

/* What the library exports under that name, or null. */
void *ort_symbol(const char *name);

/* An environment without telemetry, whose warnings go to the recording. Null on failure. */
OrtEnv *ort_environment(void);

/* Takes what a call returned. An error is released, and becomes the worker's own. */
bool ort_ok(OrtStatus *status);

void ort_free(OrtAllocator *allocator, void *memory);

#endif
