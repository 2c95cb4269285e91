/* Has the loader put one of our modules into every program that we start. */
#ifndef LW_CLI_LAUNCH_PRELOAD_H
#define LW_CLI_LAUNCH_PRELOAD_H

/* `option` is the one that needs it. Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_preload(const char *module, const char *option);

#endif
