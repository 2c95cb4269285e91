/* Reading the values of a --sweep. */
#ifndef LW_CLI_OPTIONS_BENCH_SWEEP_H
#define LW_CLI_OPTIONS_BENCH_SWEEP_H

#include "cli/options/bench_options.h"

/* Reads KEY=A,B,C into the options. A value such as 1..8 or 0..1..0.25 stands for a range. */
bool cli_sweep_add(struct cli_bench_options *options, const char *text);
void cli_sweep_free(struct cli_sweep *sweep);

#endif
