/* Tries PyTorch's private hook where a failure cannot harm the program. */
#ifndef LW_TORCH_PROBE_H
#define LW_TORCH_PROBE_H

/* Runs one operator under a callback, on a thread of its own. Returns null if the callback saw
 * just what abi.h promises, and else what went wrong. */
const char *probe_hook(void);

#endif
