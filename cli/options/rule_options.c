#include "cli/options/rule_options.h"

#include "cli/options/rules.h"

const struct cli_option cli_rule_options[] = {
    {"fail-above", "P%",
     "exit with 1 if a row is shown to be more than P% worse, and with 2 if that could not be "
     "judged. As PATTERN=P%, it gives some rows a limit of their own",
     .tag = CLI_RULE_LIMIT},
    {"by", "NAME", "judge by this scope, phase or stat alone", .tag = CLI_RULE_BY},
    {"only", "PATTERN", "judge only these rows, such as 'decode*'", .tag = CLI_RULE_ONLY},
    {"ignore", "PATTERN", "judge all but these rows, such as load or p99", .tag = CLI_RULE_IGNORE},
    {"higher-is-better", "PATTERN", "test a plain value or a counter, such as tokens/s",
     .tag = CLI_RULE_HIGHER},
    {"lower-is-better", "PATTERN", "test one that should fall, such as a queue's depth",
     .tag = CLI_RULE_LOWER},
    {0},
};
