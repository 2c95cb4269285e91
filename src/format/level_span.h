/* The rules for a stretch's other memory figures, which the harness and the reader share. */
#ifndef LW_FORMAT_LEVEL_SPAN_H
#define LW_FORMAT_LEVEL_SPAN_H

#include "format/layout.h"

#include <stdbool.h>

static inline void lw_levels_clear(struct lw_level_span levels[static LW_LEVELS])
{
    for (int level = 0; level < LW_LEVELS; level++)
        levels[level] = (struct lw_level_span){-1, -1, -1};
}

/* Adds a later stretch. An end that it did not read is unknown: an earlier one would mislead. */
static inline void lw_levels_extend(struct lw_level_span levels[static LW_LEVELS],
                                    const struct lw_level_span later[static LW_LEVELS],
                                    bool is_first)
{
    for (int level = 0; level < LW_LEVELS; level++) {
        if (is_first)
            levels[level].start = later[level].start;
        if (is_first || later[level].peak > levels[level].peak)
            levels[level].peak = later[level].peak;
        levels[level].end = later[level].end;
    }
}

#endif
