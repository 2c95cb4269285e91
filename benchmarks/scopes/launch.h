/* Runs a case in a fresh process, with its own settings and an empty recording folder. A call that
 * returns false has said why, as when the recording does not hold exactly the scopes that ran. */
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include "sample.h"

/* For one scope, with its share of the workload's loop. */
struct bench_counts {
    double instructions;
    double new_lines;    /* Of data: those that are not among the last 32 that were used. */
    const char *missing; /* What counting needs and this machine lacks, or null. */
};

/* What a case needs and this machine lacks, or null. */
const char *bench_missing(const struct bench_case *row);

bool bench_launch(const struct bench_case *row, int threads, struct bench_sample *sample);
bool bench_count(const struct bench_case *row, struct bench_counts *counts);

#endif
