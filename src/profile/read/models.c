#include "profile/read/models.h"

#include "format/model.h"

#include <math.h>

static const char *candidate_of(struct lw_builder *builder)
{
    return builder->candidate ? builder->candidate : lw_builder_text(builder, "", 0);
}

static double at_least_zero(double value)
{
    return value > 0 && isfinite(value) ? value : 0;
}

static double above_zero(double value)
{
    return value > 0 && isfinite(value) ? value : NAN;
}

static bool read_pass(struct lw_builder *builder, struct lw_operator_pass head,
                      const struct lw_operators_record *record,
                      const struct lw_operator_entry *entries, size_t entry_bytes)
{
    size_t count = record->type_count;
    if (count > entry_bytes / sizeof *entries)
        return false;
    struct lapwing_profile *profile = builder->profile;
    struct lw_operator_pass *pass = LW_BUILDER_PUSH(builder, profile->passes, profile->pass_count);
    if (!pass)
        return true;
    *pass = head;
    pass->candidate = candidate_of(builder);
    pass->wall_ns = record->wall_ns;
    pass->runs = record->runs;
    pass->profiled_ns = above_zero(record->profiled_ns);
    pass->plain_ns = above_zero(record->plain_ns);
    for (size_t i = 0; i < count; i++) {
        struct lw_operator *type = LW_BUILDER_PUSH(builder, pass->operators, pass->operator_count);
        if (type)
            *type = (struct lw_operator){
                .type = lw_builder_text(builder, entries[i].type, sizeof entries[i].type),
                .calls = at_least_zero(entries[i].calls),
                .time_ns = at_least_zero(entries[i].time_ns)};
    }
    return true;
}

static bool read_operators(struct lw_builder *builder, const struct lw_operators_record *record,
                           size_t bytes)
{
    return bytes >= sizeof *record &&
           read_pass(builder, (struct lw_operator_pass){.stage = LW_PASS_WHOLE}, record,
                     (const void *)(record + 1), bytes - sizeof *record);
}

static bool read_stage(struct lw_builder *builder, const struct lw_stage_operators_record *record,
                       size_t bytes)
{
    if (bytes < sizeof *record || record->stage >= LW_STAGES)
        return false;
    struct lw_operator_pass head = {.stage = record->stage == LW_STAGE_PROMPT ? LW_PASS_PROMPT
                                                                              : LW_PASS_GENERATION,
                                    .tokens = record->tokens};
    return read_pass(builder, head, &record->pass, (const void *)(record + 1),
                     bytes - sizeof *record);
}

static bool read_output(struct lw_builder *builder, const struct lw_output_record *record,
                        size_t bytes)
{
    if (bytes < sizeof *record)
        return false;
    struct lapwing_profile *profile = builder->profile;
    struct lw_output *output = LW_BUILDER_PUSH(builder, profile->outputs, profile->output_count);
    if (output)
        *output = (struct lw_output){
            candidate_of(builder),
            lw_builder_text(builder, record->name, sizeof record->name),
            *record->unknown ? lw_builder_text(builder, record->unknown, sizeof record->unknown)
                             : NULL,
            record->wall_ns,
            record->elements,
            record->different,
            record->nonfinite,
            record->largest,
            record->mean,
            record->base_mean};
    return true;
}

static bool read_tokens(struct lw_builder *builder, const struct lw_tokens_record *record,
                        size_t bytes)
{
    if (bytes < sizeof *record)
        return false;
    struct lw_token_notes *notes = &builder->tokens;
    struct lw_token_run run = {candidate_of(builder), *record, notes->gap_count};
    const int64_t *gaps_ns = (const void *)(record + 1);
    if (run.record.new_tokens > (bytes - sizeof *record) / sizeof *gaps_ns)
        return false;
    for (size_t i = 0; i < run.record.new_tokens; i++) {
        if (gaps_ns[i] < 0)
            return false;
        double *gap_ns = LW_BUILDER_PUSH(builder, notes->gaps_ns, notes->gap_count);
        if (!gap_ns)
            return true;
        *gap_ns = (double)gaps_ns[i];
    }
    struct lw_token_run *kept = LW_BUILDER_PUSH(builder, notes->runs, notes->run_count);
    if (kept)
        *kept = run;
    return true;
}

/* Rounding can leave a divergence just under 0. */
static double divergence(double nats)
{
    return isfinite(nats) ? fmax(nats, 0) : NAN;
}

static bool read_predictions(struct lw_builder *builder, const struct lw_predictions_record *record,
                             size_t bytes)
{
    if (bytes < sizeof *record ||
        (!*record->unknown && (record->positions == 0 || record->agreeing > record->positions)))
        return false;
    struct lapwing_profile *profile = builder->profile;
    struct lw_predictions *predictions =
        LW_BUILDER_PUSH(builder, profile->predictions, profile->prediction_count);
    if (predictions)
        *predictions = (struct lw_predictions){
            candidate_of(builder),
            *record->unknown ? lw_builder_text(builder, record->unknown, sizeof record->unknown)
                             : NULL,
            record->wall_ns,
            record->positions,
            record->agreeing,
            divergence(record->mean_divergence),
            divergence(record->median_divergence),
            divergence(record->largest_divergence)};
    return true;
}

bool lw_read_model(struct lw_builder *builder, uint32_t type, const void *payload, size_t bytes)
{
    switch (type) {
    case LW_RECORD_CANDIDATE:
        builder->candidate = lw_builder_text(builder, payload, bytes);
        return true;
    case LW_RECORD_OPERATORS:
        return read_operators(builder, payload, bytes);
    case LW_RECORD_STAGE_OPERATORS:
        return read_stage(builder, payload, bytes);
    case LW_RECORD_TOKENS:
        return read_tokens(builder, payload, bytes);
    case LW_RECORD_PREDICTIONS:
        return read_predictions(builder, payload, bytes);
    default:
        return read_output(builder, payload, bytes);
    }
}
