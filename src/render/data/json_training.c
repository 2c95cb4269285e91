/* The JSON report's `training`. */
#include "render/data/json.h"

#define ONE_STEP "there was only the first step"

static void put_shares(struct object *parent, const struct lw_training *training)
{
    struct object shares;
    begin_object(&shares, member(parent, "shares"));
    for (size_t part = 0; part < LW_STEP_PARTS; part++)
        put_real(&shares, lw_step_part_names[part], training->shares[part], ONE_STEP);
    end_object(&shares);
}

void lw_json_put_training(struct object *top, const struct lw_json_report *report)
{
    const struct lw_training *training = &report->profile->training;
    if (!training->steps) {
        lw_json_null(member(top, "training"));
        return;
    }
    struct object object;
    begin_object(&object, member(top, "training"));
    lw_json_unsigned(member(&object, "steps"), training->steps);
    lw_json_string(member(&object, "ends_with"), lw_step_end_names[training->ends_with]);
    lw_json_rounded(member(&object, "first_ns"), training->first_ns);
    put_rounded(&object, "p50_ns", training->p50_ns, ONE_STEP);
    put_rounded(&object, "mean_ns", training->mean_ns, ONE_STEP);
    put_shares(&object, training);
    lw_json_unsigned(member(&object, "long_steps"), training->stalls);
    lw_json_rounded(member(&object, "long_steps_ns"), training->stall_ns);
    lw_json_string(member(&object, "long_steps_part"),
                   training->stalls ? lw_step_part_names[training->stall_part] : NULL);
    lw_json_unsigned(member(&object, "evaluations"), training->evaluations);
    lw_json_rounded(member(&object, "evaluation_ns"), training->evaluation_ns);
    put_if(&object, "evaluation_rank", training->evaluation_rank >= 0, training->evaluation_rank);
    put_if(&object, "unhindered_rank", training->unhindered_rank >= 0, training->unhindered_rank);
    put_real(&object, "rss_growth_bytes", training->rss_growth, "it needs at least 9 steps");
    lw_json_bool(member(&object, "memory_grows"), training->memory_grows);
    end_object(&object);
}
