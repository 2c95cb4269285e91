/* Takes from a file's sampled stacks where each thread is, and which functions are running. */
#ifndef LW_CLI_TOP_SAMPLES_H
#define LW_CLI_TOP_SAMPLES_H

#include "cli/top/reading.h"

/* Adds the threads, and what each function has gained since the file's last reading, which was
 * `gap_ns` ago. With NaN, this reading is only a baseline. */
void top_samples_add(struct top_job *job, struct top_file *file, const struct lw_stacks *stacks,
                     double gap_ns);

/* Gives each sampled thread the scope that it has open, once all the files are read. */
void top_samples_find_scopes(struct top_job *job);

#endif
