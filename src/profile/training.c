#include "profile/training.h"

const char *const lw_step_part_names[LW_STEP_PARTS] = {[LW_STEP_DATA] = "data",
                                                       [LW_STEP_FORWARD] = "forward",
                                                       [LW_STEP_BACKWARD] = "backward",
                                                       [LW_STEP_OPTIMIZER] = "optimizer",
                                                       [LW_STEP_COMMUNICATION] = "communication",
                                                       [LW_STEP_OTHER] = "other"};

const char *const lw_step_end_names[LW_STEP_ENDS] = {[LW_STEP_ENDS_WITH_FORWARD] = "forward",
                                                     [LW_STEP_ENDS_WITH_BACKWARD] = "backward",
                                                     [LW_STEP_ENDS_WITH_OPTIMIZER] = "optimizer"};
