/* The runtime's form of the settings. */
#ifndef LW_ONNXRUNTIME_SESSION_OPTIONS_H
#define LW_ONNXRUNTIME_SESSION_OPTIONS_H

#include "api.h"

/* It has the provider attached. Null on failure. */
OrtSessionOptions *session_options_create(const struct worker_settings *settings);

#endif
