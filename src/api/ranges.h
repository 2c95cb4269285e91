/* For an adapter that is loaded into a program, and records another annotation API's ranges. It
 * uses the shared library, as the program itself may, so that both build one tree. */
#ifndef LW_API_RANGES_H
#define LW_API_RANGES_H

#include "record/range.h"

#include <lapwing/timer.h>

/* Shown as "domain:message". The message is `interned`, or if that is null `text`. */
struct lw_range_name {
    const lapwing_stat *domain; /* Interned, or null for none. */
    const lapwing_stat *interned;
    const char *text;
};

struct lw_range_calls {
    /* Equal texts give one handle, which lasts through forks. Null when there is no room. */
    const lapwing_stat *(*intern)(const char *text);
    /* The same, but past LAPWING_MAX_NAMES alike texts give the handle of their merged name. */
    const lapwing_stat *(*intern_message)(const char *text);
    /* As lw_scope_open_range and lw_range_close. */
    enum lw_incident (*open)(struct lw_range *range, const struct lw_range_name *name);
    void (*close)(const struct lw_range *range);
    /* A span of a stat in `set`, which any thread may end. */
    lapwing_span (*begin_span)(const char *set, const struct lw_range_name *name);
    void (*end_span)(lapwing_span *span);
    /* Adds 1 to a stat in `set`, and an instant to the timeline. */
    void (*mark)(const char *set, const struct lw_range_name *name);
    /* An id of 0 is the caller. */
    void (*name_thread)(int64_t id, const char *name);
    void (*count)(enum lw_incident incident);
    void (*warn)(const char *code, const char *message);
};

/* Starts recording. Null if that is off, or with a warning if the library is not of `version`.
 * This function's own signature never changes. */
LAPWING_API const struct lw_range_calls *lapwing_private_range_calls(const char *version);

#endif
