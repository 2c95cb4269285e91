/* The parts of the module that NVTX loads. Every copy of NVTX in a process shares their state. */
#ifndef LW_NVTX_ADAPTER_H
#define LW_NVTX_ADAPTER_H

#include "api/ranges.h"

#include <wchar.h>

/* Set before NVTX is given any callback. */
extern LW_HIDDEN const struct lw_range_calls *lw_nvtx_recorder;

/* Each returns the range's level in its domain's stack, from 0, or -1. */
int lw_nvtx_push(const struct lw_range_name *name);
int lw_nvtx_pop(const lapwing_stat *domain);

/* An id is never 0. */
uint64_t lw_nvtx_start(const struct lw_range_name *name);
void lw_nvtx_end(uint64_t id);

/* Past the limit by more than a character, so that the recorder sees that a name is too long. */
struct lw_nvtx_utf8 {
    char text[LW_NAME_LIMIT + 12];
};

/* Whatever the locale. Null gives null. */
const char *lw_nvtx_narrow(const wchar_t *wide, struct lw_nvtx_utf8 *utf8);

#endif
