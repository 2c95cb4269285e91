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

bool lw_read_operators(struct lw_builder *builder, const void *payload, size_t bytes)
{
    const struct lw_operators_record *record = payload;
    const struct lw_operator_entry *entries = (const void *)(record + 1);
    if (bytes < sizeof *record)
        return false;
    size_t count = record->type_count;
    if (count > (bytes - sizeof *record) / sizeof *entries)
        return false;
    struct lapwing_profile *profile = builder->profile;
    struct lw_operator_pass *pass = LW_BUILDER_PUSH(builder, profile->passes, profile->pass_count);
    if (!pass)
        return true;
    *pass = (struct lw_operator_pass){.candidate = candidate_of(builder),
                                      .wall_ns = record->wall_ns,
                                      .runs = record->runs,
                                      .profiled_ns = record->profiled_ns,
                                      .plain_ns = record->plain_ns};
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

bool lw_read_output(struct lw_builder *builder, const void *payload, size_t bytes)
{
    const struct lw_output_record *record = payload;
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
