/* What a sampled program sends: the unwinder's messages, with the stacks in them. Also a blocked
 * thread's line in /proc. */
#include "harness.h"

#include "cli/stacks/system_call.h"
#include "cli/stacks/unwinder/unwinder.h"

#include "record/recorder.h"

#include <stdlib.h>
#include <string.h>

enum {
    INPUTS_AN_UNWINDER = 500 /* A new one reads the programs' debug information again. */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct stack_log *log;
    static struct unwinder *unwinder;
    static unsigned inputs;
    if (!log) {
        REQUIRE(lw_recorder_start());
        log = stack_log_open(1, 250);
    }
    char *aligned = calloc(1, size + 1);
    REQUIRE(log && aligned);
    memcpy(aligned, data, size);
    unwinder = unwinder ? unwinder : unwinder_open(log, false);
    size_t taken = unwinder_take(unwinder, aligned, size);
    REQUIRE(taken == SIZE_MAX || taken <= size);
    unwinder_end_processes(unwinder);
    if (++inputs % INPUTS_AN_UNWINDER == 0) {
        unwinder_close(unwinder);
        unwinder = NULL;
    }
    struct system_call call;
    REQUIRE(!system_call_parse(aligned, &call) ||
            (call.activity > LW_RUNNING && call.activity < LW_ACTIVITIES));
    free(aligned);
    return 0;
}
