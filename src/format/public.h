/* Passing size-prefixed structs and figures across the public API. */
#ifndef LW_FORMAT_PUBLIC_H
#define LW_FORMAT_PUBLIC_H

#include "format/layout.h"
#include "stats/runs.h"

#include <lapwing/phase.h>

/* The size that a caller's struct declares must at least reach `last`, its first release's
 * last field. */
#define LW_REACHES(value, last) \
    ((value)->size >= (size_t)((const char *)(&(value)->last + 1) - (const char *)(value)))

/* Copies what both structs have, and leaves `to` its own size. */
void lw_sized_copy(void *to, const void *from);

/* NaN becomes LAPWING_UNKNOWN, and anything too large INT64_MAX. */
int64_t lw_public_integer(double value);

/* Fills in the run times and their statistics. Returns 0 or LAPWING_ERROR_MEMORY. */
int lw_public_runs(lapwing_phase_result *result, const int64_t *run_ns, size_t count,
                   const struct lw_run_figures *figures);

/* Fills in the levels and every growth. The RSS figures must be there already. */
void lw_public_levels(lapwing_phase_result *result,
                      const struct lw_level_span levels[static LW_LEVELS]);

#endif
