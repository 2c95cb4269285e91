/* Printing the report or the trace of a recording, or of a JSON report that was saved from one. */
#ifndef LW_CLI_REPORT_PRINT_H
#define LW_CLI_REPORT_PRINT_H

#include "cli/options/metrics.h"

#include "profile/load.h"
#include "profile/timeline/timeline.h"

struct cli_report_request {
    const char *file; /* Null for standard output. */
    lapwing_report_options options;
    struct lw_window window; /* Of a trace. */
    struct lw_load_choice choice;
    struct cli_labels labels;
};

/* Each returns CLI_OK, or prints the cause and returns CLI_ERROR. */

int cli_report_print(const char *path, const struct cli_report_request *request);

/* Checks that the options agree with each other, and fills in the view that they imply. */
int cli_view_settle(lapwing_report_options *options);

/* CSV, folded stacks and gbench have no place for warnings, so these go to standard error. */
void cli_view_warn(const struct lapwing_profile *profile, const lapwing_report_options *options);

#endif
