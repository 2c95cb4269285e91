/* What the report says about the inputs. */
#ifndef LW_WORKER_INPUTS_RECORD_H
#define LW_WORKER_INPUTS_RECORD_H

#include "worker/inputs/inputs.h"

/* Records each one as a fact, and warns of those that may not measure what the user means. */
bool inputs_record(const struct inputs *inputs);

#endif
