/* A language model's `tokens` in the JSON report. */
#include "render/data/json.h"

static void put_measure(struct lw_json *json, const struct lw_candidate *candidate,
                        enum lw_token_measure measure, bool is_first, bool has_values)
{
    struct lw_fields fields = {0}, ratio = {0};
    lw_fields_of_measure(&fields, candidate->tokens, measure);
    lw_fields_of_measure_ratio(&ratio, candidate->tokens, measure);
    struct object object;
    begin_object(&object, json);
    put_fields(&object, &fields);
    if (is_first)
        lw_json_null(member(&object, "comparison"));
    else
        put_object(member(&object, "comparison"), &ratio);
    if (has_values) {
        lw_json_open(member(&object, "run_values"), '[');
        for (size_t i = 0; i < candidate->runs.count; i++)
            lw_json_real(json, candidate->tokens->figures[measure].each[i]);
        lw_json_close(json, ']');
    }
    end_object(&object);
}

void lw_json_put_tokens(struct object *parent, const struct lw_candidate *candidate, bool is_first,
                        bool has_values)
{
    const struct lw_tokens *tokens = candidate->tokens;
    struct lw_fields fields = {0};
    lw_fields_of_tokens(&fields, tokens);
    lw_fields_count(&fields, "gaps", tokens->gap_count);
    lw_fields_count(&fields, "runs_per_p99", tokens->runs_per_p99);
    struct object object, measures;
    begin_object(&object, member(parent, "tokens"));
    put_fields(&object, &fields);
    begin_object(&measures, member(&object, "measures"));
    for (enum lw_token_measure measure = 0; measure < LW_TOKEN_MEASURES; measure++)
        put_measure(member(&measures, lw_measure_keys[measure]), candidate, measure, is_first,
                    has_values);
    end_object(&measures);
    lw_json_put_histogram(&object, &(struct lw_summary){.distribution = tokens->gaps});
    end_object(&object);
}
