/* The whole terminal, which is given back however the command ends or stops. */
#ifndef LW_CLI_TOP_TERMINAL_H
#define LW_CLI_TOP_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Whether standard input and output are a terminal that can move its cursor. */
bool top_terminal_is_usable(void);

void top_terminal_enter(void);
void top_terminal_leave(void);

void top_terminal_size(int *width, size_t *height);

/* Replaces the screen: as many of `lines` as fit, and `last_line` at the bottom. */
void top_terminal_show(const char *lines, const char *last_line, size_t height);

/* Waits for keys, for at most that long, and gives their bytes. It gives 0 if it is time to draw
 * again, as after a resize, and -1 if the terminal has gone. */
ssize_t top_terminal_read(char *keys, size_t size, int64_t wait_ns);

#endif
