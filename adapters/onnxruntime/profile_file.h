/* The file that the runtime's profiler writes. */
#ifndef LW_ONNXRUNTIME_PROFILE_FILE_H
#define LW_ONNXRUNTIME_PROFILE_FILE_H

#include "worker/operator_events.h"

#include <stdio.h>

/* Opens the one file in the folder. Null on failure. */
FILE *profile_file_take(const char *folder);

/* Adds its runs and their nodes. */
bool profile_file_read(struct operator_events *events, FILE *stream);

#endif
