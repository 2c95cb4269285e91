/* The one value that the runtime's C interface has no call to make. */
#ifndef LW_ONNXRUNTIME_EMPTY_SEQUENCE_H
#define LW_ONNXRUNTIME_EMPTY_SEQUENCE_H

#include "api.h"

/* Gets it by running a model of one SequenceEmpty node. */
bool empty_sequence_make(const struct element *element, OrtValue **sequence);

#endif
