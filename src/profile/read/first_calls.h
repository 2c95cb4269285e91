/* Sets a thread's first call of a path apart from its later ones. */
#ifndef LW_PROFILE_READ_FIRST_CALLS_H
#define LW_PROFILE_READ_FIRST_CALLS_H

#include "profile/profile.h"
#include "profile/read/file.h"

/* What the scopes under a path need to know of its first call. Zero if it has none that ended. */
struct lw_first_call {
    double share;   /* Of the path's calls. A folded tree has a first for each of its threads. */
    uint64_t until; /* The tick at which it ended, or 0 in a folded tree. */
};

/* A node's ended calls or values, less `self`, `first_self` and `p99`. */
struct lw_calls lw_node_calls(const struct lw_file *file, const struct lw_node *node,
                              const struct lw_tally *tally, const struct lw_summary *summary);

/* How many of them are known to lie in the warm-up. */
double lw_calls_in_warmup(const struct lw_file *file, const struct lw_node *node,
                          const struct lw_tally *tally, const struct lw_calls *calls,
                          const struct lw_phase_stretch *warmup);

struct lw_first_call lw_first_call_of(const struct lw_node *node, const struct lw_tally *tally,
                                      const struct lw_calls *calls, bool is_folded);

/* How much of a scope's time lies in the first call of its caller. */
double lw_time_in_first_call(const struct lw_node *node, const struct lw_calls *calls,
                             const struct lw_first_call *caller);

/* Takes the timed call nearest to `ns` out of a distribution that has bins. Returns how many calls
 * it stood for, which in a sampled scope is several. */
uint64_t lw_drop_call(struct lw_summary *summary, double ns);

/* Moves the summary's distribution into `later`, less the first of several calls if it still
 * `has_first`. Returns false when memory runs out. */
bool lw_take_later_calls(struct lw_distribution *later, struct lw_summary *summary,
                         const struct lw_calls *calls, bool has_first);

#endif
