/* A language model's tokens. Its figures and verdicts are worked out again from its runs' values.
 */
#include "cli/saved/reader.h"

#include "profile/merge/token_figures.h"
#include "render/data/fields.h"

static void read_measure(struct saved_reader *reader, const struct json_value *row, size_t runs,
                         struct lw_token_figure *figure)
{
    const struct json_value *values = saved_array(reader, row, "run_values");
    figure->overall.value = saved_number(reader, row, "value");
    for (size_t i = 0; i < runs; i++)
        figure->each[i] = saved_number_of(reader, json_item(values, i), "run_values", 0);
}

void saved_read_tokens(struct saved_reader *reader, const struct json_value *row,
                       struct lw_candidate *candidate)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("prompt_tokens", lw_tokens, prompt_tokens, 0),
        SAVED_MEMBER("new_tokens", lw_tokens, new_tokens, 0),
        SAVED_MEMBER("context_depth", lw_tokens, depth, 0),
        SAVED_MEMBER("gaps", lw_tokens, gap_count, 0),
        SAVED_MEMBER("runs_per_p99", lw_tokens, runs_per_p99, 0)};
    if (!row || !candidate->runs.count || !lw_candidate_add_tokens(&reader->builder, candidate))
        return;
    struct lw_tokens *tokens = candidate->tokens;
    SAVED_FILL(reader, row, tokens, members);
    const struct json_value *measures = saved_object(reader, row, "measures");
    for (size_t i = 0; i < LW_TOKEN_MEASURES; i++)
        read_measure(reader, saved_object(reader, measures, lw_measure_keys[i]),
                     candidate->runs.count, &tokens->figures[i]);
    saved_read_histogram(reader, saved_array(reader, row, "histogram"), &tokens->gaps);
}
