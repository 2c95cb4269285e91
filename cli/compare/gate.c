/* The gate's outcome. It passes nothing that it did not judge. */
#include "cli/cli.h"
#include "cli/compare/steps.h"
#include "cli/compare/words.h"

#include <string.h>

enum {
    MOST_OBSTACLES = 100,
    MOST_SUGGESTED = 8
};

static bool is_worth_naming(const struct cli_row *row, bool of_values)
{
    return cli_row_is_in_both(row) && !row->is_minor && !row->is_warmup &&
           row->kind <= CLI_ROW_SCOPE && (!of_values || cli_row_is_plain(row));
}

/* " Some are: execute, load." */
static const char *suggest_rows(struct cli_comparison *comparison, bool of_values)
{
    const char *names[MOST_SUGGESTED], *list = "";
    size_t count = 0;
    for (size_t i = 0; i < comparison->row_count && count < MOST_SUGGESTED; i++) {
        const struct cli_row *row = &comparison->rows[i];
        bool is_new = is_worth_naming(row, of_values);
        for (size_t known = 0; known < count && is_new; known++)
            is_new = names[known] != cli_shown_name(row);
        if (is_new) {
            list = cli_keep_formatted(comparison, "%s%s'%.40s'", list, count ? ", " : " There are ",
                                      cli_shown_name(row));
            names[count++] = cli_shown_name(row);
        }
    }
    bool may_lack_nvtx = comparison->repeats_are_runs && !of_values;
    return cli_keep_formatted(
        comparison, "%s%s%s", list, count ? "." : "",
        may_lack_nvtx ? " A benchmark has NVTX ranges only if it was run with --by or a gate."
                      : "");
}

struct reach {
    uint64_t any, plain, chosen, tested; /* The rules that match a row of each sort. */
};

static struct reach find_reach(const struct cli_comparison *comparison)
{
    struct reach reach = {0};
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (!cli_row_is_in(row, CLI_BASE) && !cli_row_is_in(row, CLI_NEW))
            continue;
        reach.any |= row->matches;
        reach.plain |= cli_row_is_plain(row) ? row->matches : 0;
        reach.chosen |= row->role == CLI_ROLE_MAIN ? row->matches : 0;
        reach.tested |= cli_row_is_gated(row) && !row->untested ? row->matches : 0;
    }
    return reach;
}

/* Null if the rule did what it was meant to. */
static const char *fault_of(struct cli_comparison *comparison, size_t index,
                            const struct reach *reach)
{
    const struct cli_rule *rule = &comparison->rules->list[index];
    const char *flag = cli_rule_flag(rule->kind);
    uint64_t bit = 1ULL << index;
    bool of_values = rule->kind == CLI_RULE_HIGHER || rule->kind == CLI_RULE_LOWER;
    bool chooses = rule->kind == CLI_RULE_BY || rule->kind == CLI_RULE_ONLY;
    bool of_functions = bit & comparison->functions.matches;
    if (of_functions &&
        (rule->kind == CLI_RULE_IGNORE || (chooses && !cli_rules_have_gate(comparison->rules))))
        return NULL;
    if (of_functions && !of_values && !(bit & reach->any))
        return cli_keep_formatted(comparison,
                                  "%s '%.80s' matches only sampled functions, which a gate does "
                                  "not judge. Put a scope around the code.",
                                  flag, rule->pattern);
    if (!(bit & (of_values ? reach->plain : reach->any)))
        return cli_keep_formatted(
            comparison, "%s '%.80s' matches no %s.%s", flag, rule->pattern,
            of_values ? "plain value or counter" : "row",
            rule->kind == CLI_RULE_IGNORE ? "" : suggest_rows(comparison, of_values));
    if (!chooses || bit & (reach->chosen | reach->tested) ||
        (rule->kind == CLI_RULE_ONLY && !cli_rules_have_gate(comparison->rules)))
        return NULL;
    return cli_keep_formatted(comparison, "%s '%.80s' matches no row that can be tested.%s", flag,
                              rule->pattern, suggest_rows(comparison, false));
}

int cli_check_rules(struct cli_comparison *comparison)
{
    struct reach reach = find_reach(comparison);
    for (size_t i = 0; i < comparison->rules->count; i++) {
        const char *fault = fault_of(comparison, i, &reach);
        if (!fault)
            continue;
        if (comparison->rules->list[i].kind == CLI_RULE_IGNORE)
            cli_warn(comparison, "unused_pattern", fault);
        else if (cli_rules_have_gate(comparison->rules))
            cli_obstruct(comparison, "unused_pattern", fault);
        else
            return cli_fail("%s", fault);
    }
    return CLI_OK;
}

static bool has_common_repeat(const struct cli_row *row)
{
    const struct cli_figures *base = &row->sides[CLI_BASE], *new = &row->sides[CLI_NEW];
    for (size_t i = 0; i < base->repeat_count; i++) {
        const struct cli_repeat *same = cli_find_repeat(new, base->repeats[i].started_ns);
        if (same && same->value == base->repeats[i].value)
            return true;
    }
    return false;
}

/* Traces that differ may begin at one time, as undated ones do, and agree in a main row. */
static bool is_same_trace(const struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (cli_row_change(row) != 0 || row->sides[CLI_BASE].count != row->sides[CLI_NEW].count)
            return false;
    }
    return true;
}

static void check_main_row(struct cli_comparison *comparison, const struct cli_row *row)
{
    if (!comparison->is_of_one_benchmark && !cli_is_of_traces(comparison) &&
        comparison->sides[CLI_BASE].started_ns == comparison->sides[CLI_NEW].started_ns &&
        has_common_repeat(row))
        cli_obstruct(comparison, "same_recording",
                     cli_keep(comparison, "Both sides hold the same recording, so no change could "
                                          "show. Record the new version in a folder of its own."));
    /* A reason without a remedy is an obstacle of its own, as a failed run is. */
    if (!row->untested || !row->untested->remedy)
        return;
    struct cli_label label = cli_label_of_row(comparison, row);
    bool is_absent = !cli_row_is_in_both(row) && row->kind != CLI_ROW_P99;
    const char *cause = !is_absent                     ? row->untested->text
                        : cli_row_is_in(row, CLI_BASE) ? "the new side lacks it"
                                                       : "the base lacks it";
    cli_obstruct(comparison, is_absent ? "row_missing" : "row_untested",
                 cli_keep_formatted(comparison, "\"%s\" was not tested: %s. %s", label.text, cause,
                                    row->untested->remedy));
}

void cli_decide_gate(struct cli_comparison *comparison)
{
    if (!cli_rules_have_gate(comparison->rules))
        return;
    bool of_traces = cli_is_of_traces(comparison), has_untested_main = false;
    if (of_traces && is_same_trace(comparison))
        cli_obstruct(comparison, "same_recording",
                     cli_keep(comparison,
                              "Both sides hold the same trace, so no change could show. "
                              "Trace the new version into a file of its own."));
    if (cli_ranks_differ(comparison))
        cli_obstruct(comparison, "ranks_differ",
                     cli_keep(comparison,
                              "The sides hold different numbers of ranks, and ranks may do "
                              "different work. Import the same ranks on both sides."));
    for (size_t i = 0; i < comparison->row_count && comparison->obstacle_count < MOST_OBSTACLES;
         i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (row->role != CLI_ROLE_MAIN || cli_ranks_differ(comparison))
            continue;
        check_main_row(comparison, row);
        has_untested_main |= row->untested != NULL;
    }
    if ((has_untested_main || !comparison->tested) && !comparison->obstacle_count)
        cli_obstruct(comparison, "row_untested",
                     cli_keep_formatted(comparison,
                                        "No main row could be tested. Give each side 5 or more "
                                        "%s, and leave a row that is not ignored.",
                                        of_traces ? "steps" : "clean runs"));
    if (of_traces && !comparison->failed && !comparison->obstacle_count)
        cli_check_unproved(comparison);
    comparison->outcome = comparison->failed           ? CLI_FAILED
                          : comparison->obstacle_count ? CLI_NOT_JUDGED
                          : comparison->undecided      ? CLI_NONE_FOUND
                                                       : CLI_PASSED;
}
