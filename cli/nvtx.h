/* Collecting a command's NVTX ranges. */
#ifndef LW_CLI_NVTX_H
#define LW_CLI_NVTX_H

/* Names our module to NVTX in the environment, or records a warning that says why not.
 * The launcher's recording must have started. */
void cli_nvtx_inject(void);

#endif
