/* LAPWING_PHASE: one run of a phase, as long as a block. */
#include "bench/phase_block.h"

#include "monitor/meter.h"
#include "os/os.h"
#include "record/recorder.h"
#include "record/scope.h"

#include <lapwing/phase.h>

#include <errno.h>
#include <stdlib.h>

/* On the heap, so that a longjmp past the block leaves no watch on a dead stack. */
struct lapwing_open_phase_ {
    struct lw_meter meter;
    struct lw_phase_log log;
    uint32_t scope;
    int64_t started_ns;
    struct lapwing_open_phase_ *outer;
    uint32_t count; /* Of this and the blocks around it. */
};

static LW_THREAD_LOCAL struct lapwing_open_phase_ *innermost_of_thread;
#define innermost LW_OWN(innermost_of_thread)

uint32_t lw_phase_blocks_open(void)
{
    return innermost ? innermost->count : 0;
}

static struct lapwing_open_phase_ *open_phase(const char *name)
{
    struct lapwing_open_phase_ *phase = malloc(sizeof *phase);
    if (!phase) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return NULL;
    }
    phase->count = lw_phase_blocks_open() + 1;
    phase->outer = innermost;
    innermost = phase;
    phase->log = lw_phase_log_open(name);
    lw_meter_start(&phase->meter, (struct lw_meter_plan){0});
    lw_meter_resume(&phase->meter);
    phase->scope = lapwing_scope_open_dynamic_(name);
    phase->started_ns = lw_os_monotonic_ns();
    return phase;
}

lapwing_phase_token_ lapwing_phase_open_(const char *name)
{
    if (lw_is_busy()) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return NULL;
    }
    int saved_errno = errno;
    struct lapwing_open_phase_ *phase = lw_recorder_start() ? open_phase(name) : NULL;
    errno = saved_errno;
    return phase;
}

static void discard_innermost(void)
{
    struct lapwing_open_phase_ *phase = innermost;
    innermost = phase->outer;
    lw_meter_stop(&phase->meter);
    free(phase);
}

static void end_innermost(void)
{
    struct lapwing_open_phase_ *phase = innermost;
    int64_t run_ns = lw_os_monotonic_ns() - phase->started_ns;
    innermost = phase->outer;
    if (phase->scope)
        lapwing_scope_close_(phase->scope);
    lw_meter_pause(&phase->meter);
    lw_meter_stop(&phase->meter);
    phase->meter.usage.runs = 1;
    lw_phase_log_run(phase->log, phase->started_ns, run_ns);
    lw_phase_log_usage(phase->log, &phase->meter.usage);
    free(phase);
}

/* An unwind may have ended this block already, and a longjmp may have skipped those inside it. */
void lapwing_phase_close_(lapwing_phase_token_ token)
{
    const struct lapwing_open_phase_ *phase = innermost;
    while (phase && phase != token)
        phase = phase->outer;
    if (!phase)
        return;
    int saved_errno = errno;
    while (innermost != phase)
        discard_innermost();
    end_innermost();
    errno = saved_errno;
}

void lw_phase_blocks_unwind(uint32_t count)
{
    int saved_errno = errno;
    while (innermost && innermost->count > count) {
        if (innermost->scope)
            lw_scope_unwind_into(innermost->scope);
        end_innermost();
    }
    errno = saved_errno;
}
