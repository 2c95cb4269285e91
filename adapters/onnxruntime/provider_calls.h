/* Adding an execution provider to a session, by whichever call the runtime has for it. */
#ifndef LW_ONNXRUNTIME_PROVIDER_CALLS_H
#define LW_ONNXRUNTIME_PROVIDER_CALLS_H

#include "api.h"

/* Adds the provider, and then the one that takes what it leaves on the same device, if any. */
bool provider_calls_append(OrtSessionOptions *session, const struct worker_settings *settings);

#endif
