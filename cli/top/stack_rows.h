/* The rows of the table of stacks: one for a thread, or for several that are in one place, and
 * under it one for each of its frames. */
#ifndef LW_CLI_TOP_STACK_ROWS_H
#define LW_CLI_TOP_STACK_ROWS_H

#include "cli/top/rows.h"

/* Main threads come first, and idle ones last. As top_rows_list. */
bool top_stack_rows_list(struct top_rows *rows, const struct top_screen *screen,
                         const struct top_job *job);

/* "pid 12 worker/14 and 7 more". */
struct top_label top_stack_label(const struct top_job *job, const struct top_row *row);

#endif
