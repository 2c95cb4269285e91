/* Collecting a command's NVTX ranges. */
#ifndef LW_CLI_LAUNCH_NVTX_H
#define LW_CLI_LAUNCH_NVTX_H

#include <stdbool.h>

/* Names our module to NVTX in the environment, or records a warning that says why not.
 * The launcher's recording must have started. */
void cli_nvtx_inject(void);

/* The same, before the recording has started. It warns of nothing. */
bool cli_nvtx_name_module(void);

#endif
