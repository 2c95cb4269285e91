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

void cli_rules_init(struct cli_rules *rules);

/* Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_rules_add(struct cli_rules *rules, enum cli_rule_kind kind, const char *value);

void cli_rules_free(struct cli_rules *rules);

bool cli_rules_have(const struct cli_rules *rules, enum cli_rule_kind kind);
bool cli_rules_have_gate(const struct cli_rules *rules);

/* Such as "--only". */
const char *cli_rule_flag(enum cli_rule_kind kind);

#endif
