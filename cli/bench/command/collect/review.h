/* Whether a run's recording can be trusted, and the warnings that come of it. Each is given once.
 */
#ifndef LW_CLI_BENCH_COMMAND_COLLECT_REVIEW_H
#define LW_CLI_BENCH_COMMAND_COLLECT_REVIEW_H

#include "format/trial.h"
#include "profile/profile.h"

#include <sys/types.h>

enum cli_flaw {
    CLI_FLAW_NONE,
    CLI_FLAW_CUT_SHORT,
    CLI_FLAW_FAILED_PHASE,
    CLI_FLAW_NO_ROOM,
    CLI_FLAW_DAMAGE
};

struct cli_finding {
    enum cli_flaw flaw;
    const char *name; /* The profile's, of the scope or the phase; or null. */
};

/* Zeroed, it has warned of nothing. */
struct cli_review {
    uint8_t flaws[LW_MOST_CANDIDATES]; /* A bit for each. */
    uint32_t passed_on;
    struct cli_call_range {
        uint64_t runs;
        double least, most;
    } calls[LW_MOST_CANDIDATES][2]; /* Of scopes, in its other runs and in its abrupt ones. */
};

/* How the `command` itself ended is known from its status, so it may have used _exit or exec. */
struct cli_finding cli_review_find(const struct lapwing_profile *profile, pid_t command);

/* Whether a process skipped its exit handlers, which only a crash or _exit does. */
bool cli_review_ended_abruptly(const struct lapwing_profile *profile, pid_t command);

/* Adds a run, and says if an abrupt one has fewer calls than all the others, which must be alike.
 */
bool cli_review_lacks_calls(struct cli_review *review, size_t candidate,
                            const struct lapwing_profile *profile, bool is_abrupt);

void cli_review_warn(struct cli_review *review, size_t candidate, const char *name,
                     struct cli_finding finding);

/* Repeats the run's own warnings that bear on its figures. */
void cli_review_pass_on(struct cli_review *review, const char *name,
                        const struct lapwing_profile *profile);

#endif
