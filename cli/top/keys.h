#ifndef LW_CLI_TOP_KEYS_H
#define LW_CLI_TOP_KEYS_H

#include "cli/top/screen.h"

/* Acts on what was typed. Returns false to quit. */
bool top_keys_apply(struct top_screen *screen, const char *keys);

#endif
