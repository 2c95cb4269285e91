/* Decides which rows the gate judges, which of those it must have tested, and their limits. */
#include "cli/compare/steps.h"

#include "format/trial.h"

#include <string.h>

struct choice {
    uint64_t bits[CLI_RULE_KINDS];
    uint64_t chosen; /* The rules that choose rows, other than --by. */
};

/* The rule that is nearest to the row prevails, and of those the last that was given. */
static int nearest_rule(const struct cli_comparison *comparison, const struct cli_row *row,
                        uint64_t rules)
{
    if (!(row->matches & rules))
        return -1;
    while (!(row->direct_matches & rules) && row->parent != LW_NO_INDEX)
        row = cli_row_parent(comparison, row);
    return 63 - __builtin_clzll(row->direct_matches & rules ? row->direct_matches & rules
                                                            : row->matches & rules);
}

static enum cli_role role_under_by(const struct cli_comparison *comparison,
                                   const struct cli_row *row, const struct choice *choice)
{
    uint64_t by = choice->bits[CLI_RULE_BY];
    if (row->kind == CLI_ROW_SCOPE)
        return comparison->is_of_models && row->direct_matches & by ? CLI_ROLE_MAIN
                                                                    : CLI_ROLE_SHOWN;
    if (row->direct_matches & by && (!cli_row_is_of_calls(row) || row->is_insisted_on))
        return row->kind == CLI_ROW_SET ? CLI_ROLE_SHOWN : CLI_ROLE_MAIN;
    const struct cli_row *parent = cli_row_parent(comparison, row);
    if (row->kind != CLI_ROW_PER_CALL && row->kind != CLI_ROW_P99)
        return CLI_ROLE_SHOWN;
    return parent->direct_matches & by ? CLI_ROLE_GATED : CLI_ROLE_SHOWN;
}

/* A row that a wide pattern happens to match need not be one that can be tested. */
static bool is_asked_for(const struct cli_row *row, uint64_t rules)
{
    bool is_time = row->kind == CLI_ROW_PROGRAM || row->kind == CLI_ROW_PHASE ||
                   row->kind == CLI_ROW_SCOPE || row->kind == CLI_ROW_DURATIONS ||
                   cli_row_is_of_gpu(row) || (row->is_of_tokens && cli_row_is_plain(row));
    bool has_vanished = !cli_row_is_in(row, CLI_NEW);
    return row->direct_matches & rules && cli_row_is_in(row, CLI_BASE) &&
           (row->is_insisted_on ? !row->is_minor || has_vanished
                                : is_time && !row->is_minor && !row->is_warmup);
}

/* A row that is given a limit or a direction is chosen too, whatever else was. */
static enum cli_role role_of(const struct cli_comparison *comparison, struct cli_row *row,
                             const struct choice *choice)
{
    enum cli_role role = role_under_by(comparison, row, choice);
    if (role != CLI_ROLE_MAIN && row->matches & choice->bits[CLI_RULE_IGNORE])
        return CLI_ROLE_IGNORED;
    row->leads = role == CLI_ROLE_MAIN || is_asked_for(row, choice->chosen);
    uint64_t limits = choice->bits[CLI_RULE_LIMIT];
    if (row->leads || (row->is_insisted_on && is_asked_for(row, limits)) ||
        (row->has_direction && cli_row_is_in(row, CLI_BASE)))
        return CLI_ROLE_MAIN;
    bool takes_all = !choice->chosen && !choice->bits[CLI_RULE_BY];
    return takes_all || row->matches & (choice->chosen | limits) ? CLI_ROLE_GATED : role;
}

static void assign_role(const struct cli_comparison *comparison, struct cli_row *row,
                        const struct choice *choice)
{
    const struct cli_rules *rules = comparison->rules;
    int way =
        nearest_rule(comparison, row, choice->bits[CLI_RULE_HIGHER] | choice->bits[CLI_RULE_LOWER]);
    row->has_direction = way >= 0 && cli_row_is_plain(row);
    row->is_higher_better = row->has_direction && rules->list[way].kind == CLI_RULE_HIGHER;
    row->role = role_of(comparison, row, choice);
    /* After the role, since this direction is no sign that the user chose the row. */
    if (row->is_of_tokens && cli_row_is_plain(row))
        row->has_direction = row->is_higher_better = true;
    int own = nearest_rule(comparison, row, choice->bits[CLI_RULE_LIMIT]);
    row->own_limit = !cli_row_is_gated(row) ? NAN
                     : own < 0              ? rules->fail_above
                                            : rules->list[own].limit;
}

/* Where the calls differ in number, their sum says less than their mean. */
static void prefer_per_call(struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_PER_CALL || row->is_twin || !cli_row_is_gated(row) ||
            comparison->rows[row->parent].kind != CLI_ROW_NAMED)
            continue;
        row->role = CLI_ROLE_MAIN;
        row->leads = true;
        comparison->rows[row->parent].role = CLI_ROLE_GATED;
        comparison->rows[row->parent].leads = false;
    }
}

/* The rows that are the main ones unless the user chooses: the first sort that the base has. */
enum main_sort {
    MAIN_EXECUTE,
    MAIN_GPUS,
    MAIN_STEP,
    MAIN_WALL_TIME,
    NOT_MAIN
};

static enum main_sort main_sort_of(const struct cli_row *row)
{
    if (row->is_benchmark)
        return MAIN_EXECUTE;
    if (row->kind == CLI_ROW_DEVICE)
        return MAIN_GPUS;
    if (row->is_step && row->kind == CLI_ROW_PER_CALL)
        return MAIN_STEP;
    return row->kind == CLI_ROW_PROGRAM && strcmp(row->name, CLI_WALL_TIME) == 0 ? MAIN_WALL_TIME
                                                                                 : NOT_MAIN;
}

static void choose_main_rows(struct cli_comparison *comparison)
{
    bool has_main = false;
    for (enum main_sort sort = MAIN_EXECUTE; sort < NOT_MAIN && !has_main; sort++) {
        for (size_t i = 0; i < comparison->row_count; i++) {
            struct cli_row *row = &comparison->rows[i];
            if (main_sort_of(row) == sort && cli_row_is_gated(row) &&
                cli_row_is_in(row, CLI_BASE)) {
                row->role = CLI_ROLE_MAIN;
                has_main = row->leads = true;
            }
        }
    }
}

/* A benchmark of callbacks has no phase to show when its warm-up was, and uses a stat there first.
 */
static void find_warmup_values(struct cli_comparison *comparison)
{
    bool has_untimed_runs = false;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        has_untimed_runs |=
            row->kind == CLI_ROW_SCOPE && row->is_warmup && strstr(row->name, LW_WARMUP_SUFFIX);
    }
    for (size_t i = 0; i < comparison->row_count && has_untimed_runs; i++) {
        struct cli_row *row = &comparison->rows[i];
        row->is_warmup |= row->kind == CLI_ROW_FIRST_CALL &&
                          comparison->rows[row->parent].kind == CLI_ROW_DURATIONS;
    }
}

void cli_assign_roles(struct cli_comparison *comparison)
{
    struct choice choice = {0};
    for (enum cli_rule_kind kind = 0; kind < CLI_RULE_KINDS; kind++)
        choice.bits[kind] = cli_rules_of_kind(comparison, kind);
    choice.chosen = choice.bits[CLI_RULE_ONLY];
    if (isnan(comparison->rules->fail_above) && !choice.chosen && !choice.bits[CLI_RULE_BY])
        choice.chosen = choice.bits[CLI_RULE_LIMIT];
    find_warmup_values(comparison);
    for (size_t i = 0; i < comparison->row_count; i++)
        assign_role(comparison, &comparison->rows[i], &choice);
    prefer_per_call(comparison);
    if (!choice.chosen && !choice.bits[CLI_RULE_BY])
        choose_main_rows(comparison);
}
