#include "cli/options/rules.h"

#include "cli/cli.h"

#include "text/typed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PERCENT 1e6

void cli_rules_init(struct cli_rules *rules)
{
    *rules = (struct cli_rules){.fail_above = NAN};
}

const char *cli_rule_flag(enum cli_rule_kind kind)
{
    static const char *const flags[] = {
        "--fail-above", "--by", "--only", "--ignore", "--higher-is-better", "--lower-is-better"};
    return flags[kind];
}

static int add_pattern(struct cli_rules *rules, struct cli_rule rule, const char *text,
                       const char *end)
{
    text = lw_skip_blanks(text);
    while (end > text && end[-1] == ' ')
        end--;
    if (end <= text)
        return cli_fail("%s needs the name of a row, and was given an empty one",
                        cli_rule_flag(rule.kind));
    if (rules->count == CLI_MOST_RULES)
        return cli_fail("at most %d patterns can be given: join some with *", CLI_MOST_RULES);
    rule.pattern = strndup(text, (size_t)(end - text));
    if (!rule.pattern)
        return cli_fail("out of memory");
    rules->list[rules->count++] = rule;
    return CLI_OK;
}

int cli_rules_add(struct cli_rules *rules, enum cli_rule_kind kind, const char *value)
{
    if (kind != CLI_RULE_LIMIT)
        return add_pattern(rules, (struct cli_rule){.kind = kind}, value, strchr(value, '\0'));
    const char *equals = strrchr(value, '=');
    double percent;
    if (!lw_parse_percent(equals ? equals + 1 : value, &percent) || percent > MOST_PERCENT)
        return cli_fail("--fail-above needs a percentage such as 3%%, or load=10%% for some rows, "
                        "but was given '%s'",
                        value);
    if (equals)
        return add_pattern(rules, (struct cli_rule){kind, NULL, percent / 100}, value, equals);
    rules->fail_above = percent / 100;
    return CLI_OK;
}

void cli_rules_free(struct cli_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        free(rules->list[i].pattern);
}

bool cli_rules_have(const struct cli_rules *rules, enum cli_rule_kind kind)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->list[i].kind == kind)
            return true;
    return false;
}

bool cli_rules_have_gate(const struct cli_rules *rules)
{
    return !isnan(rules->fail_above) || cli_rules_have(rules, CLI_RULE_LIMIT);
}
