/* The command's part in the timeline: turning it on, and writing it out as a trace. */
#ifndef LW_CLI_REPORT_TIMELINE_H
#define LW_CLI_REPORT_TIMELINE_H

#include "profile/timeline/timeline.h"

/* Each returns CLI_OK, or prints the cause and returns CLI_ERROR. */

/* Turns it on for the programs that we start. A null `size` is the default. */
int cli_timeline_enable(const char *size);

/* The same with the default size, unless LAPWING_TIMELINE already gives one. */
int cli_timeline_require(void);

/* Writes to `file` as cli_output_open takes it, and tells standard error what the trace lacks. */
int cli_timeline_write(const struct lapwing_profile *profile, lapwing_format format,
                       struct lw_window window, const char *file);

#endif
