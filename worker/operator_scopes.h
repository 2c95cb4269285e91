/* From the profiler's events to scopes, and to each operator type's time in a run. */
#ifndef LW_WORKER_OPERATOR_SCOPES_H
#define LW_WORKER_OPERATOR_SCOPES_H

#include "worker/operator_events.h"
#include "worker/protocol.h"

enum {
    MOST_OPERATOR_RUNS = 256
};

/* Every run of the session, in order, with monotonic stamps. */
struct operator_runs {
    struct operator_run {
        enum worker_request_kind kind;
        int64_t start_ns, end_ns;
        int64_t stage_ns[LW_STAGES]; /* One follows the other. */
    } items[MOST_OPERATOR_RUNS];
    size_t count;
    uint32_t stage_tokens[LW_STAGES]; /* Both are 0 unless it is a language model. */
};

/* Each profiled run becomes `operators`, and each of its nodes a type's scope around its own.
 * A language model's stages come between the two. */
bool operator_scopes_record(const struct operator_runs *runs, const struct operator_events *events,
                            const char *within);

#endif
