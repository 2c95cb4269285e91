/* What language models' workers recorded, until each benchmark is known. builder.h includes this.
 */
#ifndef LW_PROFILE_BUILDER_TOKENS_H
#define LW_PROFILE_BUILDER_TOKENS_H

#include "format/model.h"

#include <stddef.h>

struct lw_token_run {
    const char *candidate;
    struct lw_tokens_record record;
    size_t first_gap; /* Where its own begin in `gaps_ns`. */
};

struct lw_worker_load {
    const char *candidate;
    int64_t wall_ns;
    double time_ns; /* NaN if it did not end. */
};

struct lw_token_notes {
    struct lw_token_run *runs;
    struct lw_worker_load *loads;
    double *gaps_ns;
    size_t run_count, load_count, gap_count;
};

#endif
