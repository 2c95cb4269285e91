/* Finds the rows that cover more tokens of a language model on one side than on the other. */
#include "cli/compare/steps.h"

#include <string.h>

void cli_note_token_counts(struct cli_row *runs, const struct lw_tokens *tokens)
{
    struct cli_token_counts *counts = &runs->token_counts;
    if (!counts->are_known)
        *counts = (struct cli_token_counts){
            .prompt = tokens->prompt_tokens, .new = tokens->new_tokens, .are_known = true};
    counts->prompt_differs |= counts->prompt != tokens->prompt_tokens;
    counts->new_differs |= counts->new != tokens->new_tokens;
}

static bool is_stage(const struct cli_row *scope, enum lw_pass_stage stage)
{
    return strcmp(scope->name, lw_pass_stage_name(stage)) == 0;
}

static bool covers_unequal_tokens(const struct cli_comparison *comparison,
                                  const struct cli_row *row, const struct cli_row *runs)
{
    const struct cli_token_counts *counts = &runs->token_counts;
    if (cli_row_is_of_calls(row))
        row = cli_row_parent(comparison, row);
    if (row->is_of_tokens)
        return counts->prompt_differs && strcmp(row->name, CLI_FIRST_TOKEN) == 0;
    if (row->kind != CLI_ROW_SCOPE)
        return row == runs;
    for (; row; row = cli_row_parent(comparison, row)) {
        if (is_stage(row, LW_PASS_PROMPT))
            return counts->prompt_differs;
        if (is_stage(row, LW_PASS_GENERATION))
            return counts->new_differs;
    }
    return true;
}

/* A row that the user named is judged all the same, as two tokenizers may have read one text. */
void cli_find_unequal_tokens(struct cli_comparison *comparison)
{
    for (size_t at = 0; at < comparison->row_count; at++) {
        const struct cli_row *runs = &comparison->rows[at];
        if (!runs->token_counts.prompt_differs && !runs->token_counts.new_differs)
            continue;
        for (size_t i = 0; i < comparison->row_count; i++) {
            struct cli_row *row = &comparison->rows[i];
            row->tokens_differ |= row->candidate == runs->candidate && !row->is_insisted_on &&
                                  cli_row_is_in_both(row) &&
                                  covers_unequal_tokens(comparison, row, runs);
        }
    }
}
