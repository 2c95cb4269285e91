/* What a step of a training or inference loop is made of. Recordings hold these numbers. */
#ifndef LW_STATS_STEP_PARTS_H
#define LW_STATS_STEP_PARTS_H

enum lw_step_part {
    LW_STEP_DATA,
    LW_STEP_FORWARD,
    LW_STEP_BACKWARD,
    LW_STEP_OPTIMIZER,
    LW_STEP_COMMUNICATION,
    LW_STEP_OTHER,
    LW_STEP_PARTS
};

/* What ends a step. A loop's steps are those of the last kind that it has. */
enum lw_step_end {
    LW_STEP_ENDS_WITH_FORWARD,
    LW_STEP_ENDS_WITH_BACKWARD,
    LW_STEP_ENDS_WITH_OPTIMIZER,
    LW_STEP_ENDS
};

#endif
