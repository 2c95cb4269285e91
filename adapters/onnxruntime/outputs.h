/* How far a candidate's outputs lie from the first candidate's. */
#ifndef LW_ONNXRUNTIME_OUTPUTS_H
#define LW_ONNXRUNTIME_OUTPUTS_H

#include "model.h"

/* Runs the model once. The first candidate saves its outputs in the file, and each later one then
 * records how its own differ, or why they cannot be compared. */
bool outputs_share(const struct model *model, int file, bool is_first);

#endif
