/* What the user asks of a comparison: the flags that `compare` and `bench` share. */
#ifndef LW_CLI_OPTIONS_RULES_H
#define LW_CLI_OPTIONS_RULES_H

#include <stdbool.h>
#include <stddef.h>

enum cli_rule_kind {
    CLI_RULE_LIMIT,
    CLI_RULE_BY,
    CLI_RULE_ONLY,
    CLI_RULE_IGNORE,
    CLI_RULE_HIGHER,
    CLI_RULE_LOWER,
    CLI_RULE_KINDS
};

enum {
    CLI_MOST_RULES = 64 /* A row keeps a bit for each. */
};

struct cli_rule {
    enum cli_rule_kind kind;
    char *pattern;
    double limit; /* A fraction. */
};

struct cli_rules {
    double fail_above; /* The limit of the rows that have none of their own, or NaN. */
    struct cli_rule list[CLI_MOST_RULES];
    size_t count;
};

/* For getopt_long, whose result is then `first` plus the kind. */
#define CLI_RULE_OPTIONS(first)                                                   \
    {"fail-above", required_argument, NULL, (first) + CLI_RULE_LIMIT},            \
        {"by", required_argument, NULL, (first) + CLI_RULE_BY},                   \
        {"only", required_argument, NULL, (first) + CLI_RULE_ONLY},               \
        {"ignore", required_argument, NULL, (first) + CLI_RULE_IGNORE},           \
        {"higher-is-better", required_argument, NULL, (first) + CLI_RULE_HIGHER}, \
    {                                                                             \
        "lower-is-better", required_argument, NULL, (first) + CLI_RULE_LOWER      \
    }

#define CLI_RULES_HELP                                                                 \
    "      --fail-above P%      exit with 1 if a row is shown to be more than P%\n"    \
    "                           worse, and with 2 if that could not be judged. As\n"   \
    "                           PATTERN=P%, it gives some rows a limit of their own\n" \
    "      --by NAME            judge by this scope, phase or stat alone\n"            \
    "      --only PATTERN       judge only these rows, such as 'decode*'\n"            \
    "      --ignore PATTERN     judge all but these rows, such as load or p99\n"       \
    "      --higher-is-better PATTERN\n"                                               \
    "                           test a plain value or a counter, such as tokens/s\n"   \
    "      --lower-is-better PATTERN\n"                                                \
    "                           the same, for one such as a queue's depth\n"

void cli_rules_init(struct cli_rules *rules);

/* Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_rules_add(struct cli_rules *rules, enum cli_rule_kind kind, const char *value);

void cli_rules_free(struct cli_rules *rules);

bool cli_rules_have(const struct cli_rules *rules, enum cli_rule_kind kind);
bool cli_rules_have_gate(const struct cli_rules *rules);

/* Such as "--only". */
const char *cli_rule_flag(enum cli_rule_kind kind);

#endif
