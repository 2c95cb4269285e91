/* Finds the scopes behind a change. */
#include "cli/compare/steps.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_CAUSE_SHARE 0.05

enum {
    MOST_CAUSES = 5
};

static int compare_shares(const void *left, const void *right)
{
    const struct cli_cause *a = left;
    const struct cli_cause *b = right;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : a->is_first_call - b->is_first_call;
}

static bool is_of_scopes(const struct cli_comparison *comparison, const struct cli_row *row)
{
    row = cli_row_is_of_calls(row) ? cli_row_parent(comparison, row) : row;
    return row->kind <= CLI_ROW_PHASE || row->kind == CLI_ROW_SCOPE;
}

/* 1 for a slowdown, -1 for a gain, and 0 with nothing to explain. */
static int direction_of(const struct cli_comparison *comparison)
{
    const struct cli_row *headline = comparison->host_headline;
    if (!headline || headline->does_less || isnan(headline->ratio.ratio))
        return !headline && comparison->failed;
    if (headline->ratio.verdict == LW_VERDICT_FASTER && is_of_scopes(comparison, headline))
        return comparison->failed ? 0 : -1;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (cli_row_is_gated(row) && is_of_scopes(comparison, row) && row->kind != CLI_ROW_P99 &&
            row->ratio.verdict == LW_VERDICT_SLOWER && !(row->ratio.low - 1 <= row->allowance))
            return 1;
    }
    return is_of_scopes(comparison, headline) && headline->ratio.verdict != LW_VERDICT_SLOWER &&
           headline->ratio.ratio > 1 + fmax(comparison->tolerance, CLI_LEAST_UNPROVED_CHANGE);
}

/* The scopes that --by or --only names explain those rows, and the rest do not. */
static uint64_t rules_around_scopes(const struct cli_comparison *comparison)
{
    uint64_t rules = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        rules |= comparison->rows[i].kind == CLI_ROW_SCOPE ? comparison->rows[i].matches : 0;
    return rules & (cli_rules_of_kind(comparison, CLI_RULE_BY) |
                    cli_rules_of_kind(comparison, CLI_RULE_ONLY));
}

static void sum_by_name(struct cli_comparison *comparison)
{
    const struct cli_row *headline = comparison->host_headline;
    const char *candidate = !headline               ? NULL
                            : headline->scope_owner ? headline->scope_owner
                                                    : headline->candidate;
    uint64_t chosen = rules_around_scopes(comparison);
    bool is_of_whole = !headline || headline->is_benchmark || headline->kind == CLI_ROW_PROGRAM;
    if (!chosen && !is_of_whole && cli_rules_have(comparison->rules, CLI_RULE_BY))
        return;
    struct lw_index places = {0};
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        bool is_first_call = row->kind == CLI_ROW_FIRST_CALL;
        const struct cli_row *scope = is_first_call ? cli_row_parent(comparison, row) : row;
        if (scope->kind != CLI_ROW_SCOPE || row->is_warmup || row->role == CLI_ROLE_IGNORED ||
            row->is_more_often || row->tokens_differ ||
            (row->candidate && row->candidate != candidate) ||
            (chosen && (!(row->matches & chosen) || (is_first_call && !cli_row_is_gated(row)))))
            continue;
        uint32_t at = lw_index_get_or_put(
            &places, 2ULL * lw_strings_id(scope->name) + is_first_call, comparison->cause_count);
        memory_require(at != LW_NO_INDEX);
        if (at == comparison->cause_count)
            *MEMORY_PUSH(comparison->causes, comparison->cause_count) =
                (struct cli_cause){.name = scope->name, .is_first_call = is_first_call};
        comparison->causes[at].change_ns += cli_row_change(row);
        for (int side = 0; side < CLI_SIDES; side++)
            comparison->causes[at].values[side] += row->sides[side].value;
    }
    lw_index_free(&places);
}

/* The headline's, or that of a whole program's time that fails. A scope that fails is a cause
 * however small it is. */
static double change_to_explain(const struct cli_comparison *comparison, double direction)
{
    const struct cli_row *headline = comparison->host_headline;
    double most =
        headline && is_of_scopes(comparison, headline) ? direction * cli_row_change(headline) : 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (row->fails && row->kind == CLI_ROW_SCOPE)
            return 0;
        if (row->fails && row->kind == CLI_ROW_PROGRAM)
            most = fmax(most, direction * cli_row_change(row));
    }
    return most;
}

void cli_find_causes(struct cli_comparison *comparison)
{
    double direction = direction_of(comparison), whole = 0;
    if (direction != 0)
        sum_by_name(comparison);
    struct cli_cause *causes = comparison->causes;
    size_t names = comparison->cause_count;
    for (size_t i = 0; i < names; i++)
        whole += fmax(direction * causes[i].change_ns, 0);
    if (whole < LEAST_CAUSE_SHARE * change_to_explain(comparison, direction))
        whole = 0; /* The change lies outside the scopes. */
    for (size_t i = 0; i < names && whole > 0; i++)
        causes[i].share = fmax(direction * causes[i].change_ns, 0) / whole;
    if (whole > 0)
        qsort(causes, names, sizeof *causes, compare_shares);
    /* A change that is spread thinly still names its largest part. */
    size_t count = whole > 0;
    while (count && count < MOST_CAUSES && count < names &&
           causes[count].share >= LEAST_CAUSE_SHARE)
        count++;
    comparison->cause_count = count;
}
