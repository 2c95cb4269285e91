/* Which provider took each node. The runtime gives the CPU whatever a provider does not take. */
#ifndef LW_ONNXRUNTIME_PLACEMENT_H
#define LW_ONNXRUNTIME_PLACEMENT_H

#include "api.h"

/* Has the runtime keep track of it. Neither call does anything for the cpu provider. */
bool placement_request(OrtSessionOptions *session, const struct worker_settings *settings);

/* Records the fact "nodes", and warns if the provider took none. */
bool placement_record(const OrtSession *model, const struct worker_settings *settings);

#endif
