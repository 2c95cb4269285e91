/* What a benchmark of models found beyond their times. */
#include "cli/saved/reader.h"

#include <math.h>

void saved_read_output(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("candidate", lw_output, candidate, SAVED_REQUIRED),
        SAVED_MEMBER("name", lw_output, name, 0),
        SAVED_MEMBER("elements", lw_output, elements, 0),
        SAVED_MEMBER("different", lw_output, different, 0),
        SAVED_MEMBER("nonfinite", lw_output, nonfinite, 0),
        SAVED_MEMBER("max_difference", lw_output, largest, SAVED_SIGNED),
        SAVED_MEMBER("mean_difference", lw_output, mean, SAVED_SIGNED),
        SAVED_MEMBER("base_mean_magnitude", lw_output, base_mean, SAVED_SIGNED)};
    struct lw_output *output =
        SAVED_PUSH(reader, reader->profile->outputs, reader->profile->output_count);
    if (!output)
        return;
    SAVED_FILL(reader, row, output, members);
    output->unknown = saved_reason(reader, row, "elements");
}

void saved_read_predictions(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("candidate", lw_predictions, candidate, SAVED_REQUIRED),
        SAVED_MEMBER("positions", lw_predictions, positions, 0),
        SAVED_MEMBER("agreeing", lw_predictions, agreeing, 0),
        SAVED_MEMBER("mean_kl", lw_predictions, mean_divergence, 0),
        SAVED_MEMBER("median_kl", lw_predictions, median_divergence, 0),
        SAVED_MEMBER("max_kl", lw_predictions, largest_divergence, 0)};
    struct lw_predictions *predictions =
        SAVED_PUSH(reader, reader->profile->predictions, reader->profile->prediction_count);
    if (!predictions)
        return;
    SAVED_FILL(reader, row, predictions, members);
    predictions->unknown = saved_reason(reader, row, "positions");
    if (!predictions->unknown &&
        (predictions->positions == 0 || predictions->agreeing > predictions->positions))
        saved_refuse(reader, "positions", "above 0, and no fewer than those that agree");
}

static void read_operator(struct saved_reader *reader, const struct json_value *row,
                          struct lw_operator_pass *pass)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_operator, type, SAVED_REQUIRED),
        SAVED_MEMBER("calls", lw_operator, calls, SAVED_OR_ZERO),
        SAVED_MEMBER("time_ns", lw_operator, time_ns, SAVED_OR_ZERO)};
    struct lw_operator *type = SAVED_PUSH(reader, pass->operators, pass->operator_count);
    if (!type)
        return;
    SAVED_FILL(reader, row, type, members);
    double change_ns =
        saved_number_of(reader, json_member(row, "change_ns"), "change_ns", SAVED_SIGNED);
    if (fabs(change_ns) >= 0x1p62 || type->time_ns >= 0x1p62)
        saved_refuse(reader, "types", "an array of operators that took under a century");
    type->base_ns = pass->base ? fmax(type->time_ns - change_ns, 0) : 0;
}

static void copy_base_calls(struct saved_reader *reader, const struct lw_operator_pass *base,
                            struct lw_operator_pass *pass)
{
    struct lw_index by_type = {0};
    for (size_t i = 0; i < base->operator_count; i++)
        reader->builder.out_of_memory |=
            lw_index_get_or_put(&by_type, lw_strings_id(base->operators[i].type), i) == LW_NO_INDEX;
    for (size_t i = 0; i < pass->operator_count; i++) {
        uint32_t at = lw_index_get(&by_type, lw_strings_id(pass->operators[i].type));
        pass->operators[i].base_calls = at == LW_NO_INDEX ? 0 : base->operators[at].calls;
    }
    lw_index_free(&by_type);
}

void saved_read_pass(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("candidate", lw_operator_pass, candidate, SAVED_REQUIRED),
        SAVED_MEMBER("base", lw_operator_pass, base, SAVED_OR_NULL),
        SAVED_MEMBER("tokens", lw_operator_pass, tokens, 0),
        SAVED_MEMBER("runs", lw_operator_pass, runs, 0),
        SAVED_MEMBER("profiled_min_ns", lw_operator_pass, profiled_ns, 0),
        SAVED_MEMBER("unprofiled_min_ns", lw_operator_pass, plain_ns, 0)};
    struct lapwing_profile *profile = reader->profile;
    struct lw_operator_pass *pass = SAVED_PUSH(reader, profile->passes, profile->pass_count);
    if (!pass)
        return;
    SAVED_FILL(reader, row, pass, members);
    const char *const stages[LW_PASS_STAGES] = {NULL, lw_pass_stage_name(LW_PASS_PROMPT),
                                                lw_pass_stage_name(LW_PASS_GENERATION)};
    pass->stage = SAVED_CHOICE(reader, row, "stage", stages, LW_PASS_WHOLE);
    const struct json_value *types = saved_objects(reader, row, "types");
    for (size_t i = 0; i < json_length(types); i++)
        read_operator(reader, json_item(types, i), pass);
    if (pass->stage != profile->passes[reader->first_of_stage].stage)
        reader->first_of_stage = profile->pass_count - 1;
    const struct lw_operator_pass *first = &profile->passes[reader->first_of_stage];
    if (pass->base && (pass == first || pass->base != first->candidate))
        saved_refuse(reader, "base", "the first of the candidates that have operators");
    else if (pass->base)
        copy_base_calls(reader, first, pass);
}
