#ifndef LW_CLI_DURATION_H
#define LW_CLI_DURATION_H

#include <stdbool.h>
#include <stdint.h>

/* Reads a number and its unit, such as "1.5s". Only 0 needs no unit. */
bool cli_duration_parse(const char *text, int64_t *ns);

#endif
