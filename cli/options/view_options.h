/* The options of `lapwing report` that choose which table it shows, and which rows. */
#ifndef LW_CLI_OPTIONS_VIEW_OPTIONS_H
#define LW_CLI_OPTIONS_VIEW_OPTIONS_H

#include "cli/options/table.h"

/* They fill a lapwing_report_options. */
extern const struct cli_option cli_view_options[];

#endif
