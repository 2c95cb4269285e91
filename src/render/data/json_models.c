/* The JSON report's `outputs`, `predictions` and `operators`. */
#include "render/data/json.h"

#include <math.h>

static void put_count(struct object *object, const char *key, uint64_t count, const char *unknown)
{
    if (unknown)
        put_unknown(object, key, unknown);
    else
        lw_json_unsigned(member(object, key), count);
}

static void put_output(struct lw_json *json, const struct lw_output *output)
{
    const char *unknown = output->unknown;
    const char *reason = unknown ? unknown : "no pair of elements has a finite difference";
    struct object object;
    begin_object(&object, json);
    lw_json_string(member(&object, "candidate"), output->candidate);
    lw_json_string(member(&object, "name"), output->name);
    put_count(&object, "elements", output->elements, unknown);
    put_count(&object, "different", output->different, unknown);
    put_count(&object, "nonfinite", output->nonfinite, unknown);
    put_real(&object, "max_difference", unknown ? NAN : output->largest, reason);
    put_real(&object, "mean_difference", unknown ? NAN : output->mean, reason);
    put_real(&object, "base_mean_magnitude", unknown ? NAN : output->base_mean, reason);
    end_object(&object);
}

static void put_predictions(struct lw_json *json, const struct lw_predictions *predictions)
{
    struct lw_fields fields = {0};
    lw_fields_text(&fields, "candidate", predictions->candidate);
    lw_fields_of_predictions(&fields, predictions);
    put_object(json, &fields);
}

static void put_operator(struct lw_json *json, const struct lw_operator_pass *pass,
                         const struct lw_operator *type)
{
    struct object object;
    begin_object(&object, json);
    lw_json_string(member(&object, "name"), type->type);
    lw_json_real(member(&object, "calls"), type->calls);
    lw_json_rounded(member(&object, "time_ns"), type->time_ns);
    if (pass->base)
        lw_json_signed(member(&object, "change_ns"), llround(lw_operator_change(type)));
    else
        lw_json_null(member(&object, "change_ns"));
    lw_json_string(member(&object, "presence"), lw_operator_presence(pass, type));
    end_object(&object);
}

static void put_pass(struct lw_json *json, const struct lw_operator_pass *pass)
{
    const char *reason = "no run was made with the profiler off";
    struct object object;
    begin_object(&object, json);
    lw_json_string(member(&object, "candidate"), pass->candidate);
    lw_json_string(member(&object, "base"), pass->base);
    if (pass->stage != LW_PASS_WHOLE) {
        lw_json_string(member(&object, "stage"), lw_pass_stage_name(pass->stage));
        lw_json_unsigned(member(&object, "tokens"), pass->tokens);
    }
    lw_json_unsigned(member(&object, "runs"), pass->runs);
    put_real(&object, "profiled_min_ns", round(pass->profiled_ns),
             "the profiled runs were not timed");
    put_real(&object, "unprofiled_min_ns", round(pass->plain_ns), reason);
    put_real(&object, "overhead", round((pass->profiled_ns / pass->plain_ns - 1) * 1e4) / 1e4,
             reason);
    lw_json_open(member(&object, "types"), '[');
    for (size_t i = 0; i < pass->operator_count; i++)
        put_operator(json, pass, &pass->operators[i]);
    lw_json_close(json, ']');
    end_object(&object);
}

void lw_json_put_models(struct object *top, const struct lw_json_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    lw_json_open(member(top, "outputs"), '[');
    for (size_t i = 0; i < profile->output_count; i++)
        put_output(top->json, &profile->outputs[i]);
    lw_json_close(top->json, ']');
    lw_json_open(member(top, "predictions"), '[');
    for (size_t i = 0; i < profile->prediction_count; i++)
        put_predictions(top->json, &profile->predictions[i]);
    lw_json_close(top->json, ']');
    lw_json_open(member(top, "operators"), '[');
    for (size_t i = 0; i < profile->pass_count; i++)
        put_pass(top->json, &profile->passes[i]);
    lw_json_close(top->json, ']');
}
