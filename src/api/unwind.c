/* A mark is how many phase blocks and how many scopes its thread had open. */
#include "bench/phase_block.h"
#include "record/recorder.h"
#include "record/scope.h"

lapwing_mark lapwing_scope_mark(void)
{
    return (lapwing_mark){lw_scope_depth(), lw_phase_blocks_open(), lw_recorder_generation()};
}

void lapwing_scope_unwind(lapwing_mark mark)
{
    if (lw_is_busy())
        return;
    lw_phase_blocks_unwind(mark.phases_);
    /* A forked child's tree starts empty, so all of it is newer than its parent's marks. */
    lw_scope_unwind(mark.generation_ == lw_recorder_generation() ? mark.depth_ : 0);
}
