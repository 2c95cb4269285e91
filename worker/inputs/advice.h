/* What to try when a model fails on its inputs. */
#ifndef LW_WORKER_ADVICE_H
#define LW_WORKER_ADVICE_H

#include "worker/inputs/inputs.h"

/* Gives the command a line for each thing that was guessed or given, with the flag that changes
 * it. Call it before the runs, since a crash leaves no chance afterwards. */
void advice_for_inputs(const struct inputs *inputs);

#endif
