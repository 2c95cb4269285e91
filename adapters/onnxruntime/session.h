/* Creating a session as the options ask. */
#ifndef LW_ONNXRUNTIME_SESSION_H
#define LW_ONNXRUNTIME_SESSION_H

#include "cli/options/bench_options.h"
#include "runtime.h"

/* The runtime's form of the options, with the provider attached. Null on failure. */
OrtSessionOptions *session_options_create(const struct cli_bench_options *options);

/* Loads the model. Null on failure. */
OrtSession *session_create(const OrtEnv *environment, const char *model,
                           const OrtSessionOptions *session_options);

#endif
