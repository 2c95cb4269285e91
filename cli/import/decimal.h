/* JSON's numbers as exact integers. A double cannot hold a date in nanoseconds. */
#ifndef LW_CLI_IMPORT_DECIMAL_H
#define LW_CLI_IMPORT_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DECIMAL_LIMIT ((int64_t)4e18)

/* The number times 10^`shift`, rounded to the nearest. False if the text is no number, or the
 * result is past DECIMAL_LIMIT either way. */
bool decimal_parse(const char *text, size_t length, int shift, int64_t *value);

#endif
