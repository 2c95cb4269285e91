/* The options of `lapwing report` that choose which table it shows, and which rows. */
#ifndef LW_CLI_OPTIONS_VIEW_OPTIONS_H
#define LW_CLI_OPTIONS_VIEW_OPTIONS_H

#include "cli/options/table.h"

#include "profile/profile.h"

/* They fill a lapwing_report_options. */
extern const struct cli_option cli_view_options[];

/* Each returns CLI_OK, or prints the cause and returns CLI_ERROR. */

int cli_view_settle(lapwing_report_options *options);

/* Whether the options agree with each other, and name only stats that the profile has. */
int cli_view_check(const struct lapwing_profile *profile, lapwing_report_options *options);

/* CSV, folded stacks and gbench have no place for warnings, so these go to standard error. */
void cli_view_warn(const struct lapwing_profile *profile, const lapwing_report_options *options);

#endif
