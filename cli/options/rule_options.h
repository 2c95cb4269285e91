/* The options that `compare` and `bench` share, which say what to judge. */
#ifndef LW_CLI_OPTIONS_RULE_OPTIONS_H
#define LW_CLI_OPTIONS_RULE_OPTIONS_H

#include "cli/options/table.h"

/* Each row's `tag` is its enum cli_rule_kind. The group's `on_use` takes the value. */
extern const struct cli_option cli_rule_options[];

#endif
