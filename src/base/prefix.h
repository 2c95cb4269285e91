#ifndef LW_BASE_PREFIX_H
#define LW_BASE_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool lw_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
