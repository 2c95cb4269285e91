/* Names that keep the benchmarks of one process apart. */
#ifndef LW_BENCH_TRIAL_NAMES_H
#define LW_BENCH_TRIAL_NAMES_H

#include <lapwing/bench.h>

/* Counts a comparison that has no name. If an earlier one had a candidate of the same name, it
 * returns this one's number, from 2, and otherwise 0. */
unsigned lw_number_unnamed(const lapwing_candidate *candidates, size_t count);

/* The name of a candidate's scope, for the caller to free. Null without memory. */
char *lw_candidate_scope_name(const char *title, const lapwing_candidate *candidates, size_t index);

#endif
