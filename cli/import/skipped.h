/* Counts what an import leaves out, and says so. */
#ifndef LW_CLI_IMPORT_SKIPPED_H
#define LW_CLI_IMPORT_SKIPPED_H

#include <stdint.h>

enum skip_reason {
    SKIP_NONE,
    /* These change no figure. */
    SKIP_FLOW,
    SKIP_DEVICE_MARK,
    SKIP_PROFILER_MARK,
    SKIP_SUMMARY,
    SKIP_OBJECT,
    /* These may. */
    SKIP_FIRST_LOSS,
    SKIP_SAMPLE = SKIP_FIRST_LOSS,
    SKIP_STRAY_END,
    SKIP_BAD_TIME,
    SKIP_BAD_VALUE,
    SKIP_UNKNOWN,
    SKIP_REASONS
};

struct skipped {
    uint64_t counts[SKIP_REASONS];
};

/* "12 flow arrows, 1 summary", for the reasons from `first` up to but without `end`. Null if there
 * were none. The caller frees it. */
char *skipped_list(const struct skipped *skipped, enum skip_reason first, enum skip_reason end);

#endif
