/* What `report` and `compare` read: a recording, or a JSON report that was saved from one. */
#ifndef LW_CLI_REPORT_INPUT_H
#define LW_CLI_REPORT_INPUT_H

#include "profile/load.h"

/* `path` is a recording's folder, one file of it, a JSON report or a pipe of one. Returns CLI_OK,
 * or prints the cause and returns CLI_ERROR. Free the profile with lw_profile_free. */
int cli_input_load(const char *path, struct lw_load_choice choice,
                   struct lapwing_profile **profile);

#endif
