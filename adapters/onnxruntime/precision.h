/* The types that a provider computes in. The runtime does not tell, so they follow from the options
 * and the providers' documented defaults. */
#ifndef LW_ONNXRUNTIME_PRECISION_H
#define LW_ONNXRUNTIME_PRECISION_H

#include "worker/text.h"

struct text precision_describe(const struct worker_settings *settings);

#endif
