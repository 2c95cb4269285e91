/* The steps of a training or inference loop. */
#include "cli/saved/reader.h"

void saved_read_training(struct saved_reader *reader)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("steps", lw_training, steps, 0),
        SAVED_MEMBER("first_ns", lw_training, first_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("p50_ns", lw_training, p50_ns, 0),
        SAVED_MEMBER("mean_ns", lw_training, mean_ns, 0),
        SAVED_MEMBER("long_steps", lw_training, stalls, 0),
        SAVED_MEMBER("long_steps_ns", lw_training, stall_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("evaluations", lw_training, evaluations, 0),
        SAVED_MEMBER("evaluation_ns", lw_training, evaluation_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("evaluation_rank", lw_training, evaluation_rank, 0),
        SAVED_MEMBER("unhindered_rank", lw_training, unhindered_rank, 0),
        SAVED_MEMBER("rss_growth_bytes", lw_training, rss_growth, SAVED_SIGNED),
        SAVED_MEMBER("memory_grows", lw_training, memory_grows, 0)};
    const struct json_value *row = saved_object(reader, reader->report, "training");
    struct lw_training *training = &reader->profile->training;
    SAVED_FILL(reader, row, training, members);
    training->ends_with =
        SAVED_CHOICE(reader, row, "ends_with", lw_step_end_names, LW_STEP_ENDS_WITH_OPTIMIZER);
    training->stall_part =
        SAVED_CHOICE(reader, row, "long_steps_part", lw_step_part_names, LW_STEP_OTHER);
    const struct json_value *shares = saved_object(reader, row, "shares");
    for (size_t part = 0; part < LW_STEP_PARTS; part++) {
        training->shares[part] = saved_number(reader, shares, lw_step_part_names[part]);
        if (training->shares[part] > 1)
            saved_refuse(reader, lw_step_part_names[part], "a share from 0 to 1");
    }
}
