/* A mark is how many phase blocks and how many scopes its thread had open. */
#include "bench/phase_block.h"
#include "record/scope.h"

lapwing_mark lapwing_scope_mark(void)
{
    return (lapwing_mark){lw_scope_depth(), lw_phase_blocks_open()};
}

void lapwing_scope_unwind(lapwing_mark mark)
{
    if (lw_is_busy())
        return;
    lw_phase_blocks_unwind(mark.phases_);
    lw_scope_unwind(mark.depth_);
}
