/* How --threads reaches the session's pool, and a provider that has a pool of its own. */
#ifndef LW_ONNXRUNTIME_PROVIDER_THREADS_H
#define LW_ONNXRUNTIME_PROVIDER_THREADS_H

#include "worker/text.h"

/* 0 leaves the choice to the runtime, which then pins a thread to each of the machine's cores. */
int provider_threads_of_session(const struct worker_settings *settings);

/* Gives the key of an option to add, which sizes the provider's pool, and its value. Null if none
 * is needed. */
const char *provider_threads_option(const struct worker_settings *settings, struct text *value);

/* Sizes a pool that only the environment can. Call it before the library loads. */
void provider_threads_export(const struct worker_settings *settings);

/* Records the fact, and warns if --threads was given but does not decide. */
void provider_threads_record(const struct worker_settings *settings);

#endif
