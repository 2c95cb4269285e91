/* One run of a phase: as long as a block, or between two calls. */
#include "bench/phase_block.h"

#include "bench/warmup_gains.h"
#include "monitor/meter.h"
#include "os/os.h"
#include "record/late_call.h"
#include "record/name.h"
#include "record/recorder.h"
#include "record/scope.h"

#include <lapwing/phase.h>

#include <errno.h>
#include <stdlib.h>

struct lapwing_phase {
    struct lw_meter meter;
    struct lw_phase_log log;
    struct lw_warmup_gains *warmup;
    int64_t started_ns;
};

static void start_measuring(struct lapwing_phase *run, const char *name)
{
    run->log = lw_phase_log_open(name);
    run->warmup = lw_warmup_gains_begin(name);
    lw_meter_start(&run->meter, (struct lw_meter_plan){0});
    lw_meter_resume(&run->meter);
}

static void record_run(struct lapwing_phase *run, int64_t ended_ns)
{
    lw_meter_pause(&run->meter);
    lw_meter_stop(&run->meter);
    lw_warmup_gains_end(run->warmup);
    run->meter.usage.runs = 1;
    lw_phase_log_run(run->log, run->started_ns, ended_ns - run->started_ns);
    lw_phase_log_usage(run->log, &run->meter.usage);
}

lapwing_phase *lapwing_phase_begin(const lapwing_name *name)
{
    if (!name || lw_is_busy() || !lw_recorder_start())
        return NULL;
    lapwing_phase *run = malloc(sizeof *run);
    if (!run) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return NULL;
    }
    start_measuring(run, lw_name_text(name));
    run->started_ns = lw_os_monotonic_ns();
    return run;
}

void lapwing_phase_end(lapwing_phase *phase)
{
    if (phase)
        record_run(phase, lw_os_monotonic_ns());
    free(phase);
}

/* On the heap, so that a longjmp past the block leaves no watch on a dead stack. */
struct lapwing_open_phase_ {
    struct lapwing_phase run;
    uint32_t serial, scope;
    struct lapwing_open_phase_ *outer;
    uint32_t count; /* Of this and the blocks around it. */
};

static LW_THREAD_LOCAL struct lapwing_open_phase_ *innermost_of_thread;
#define innermost LW_OWN(innermost_of_thread)

uint32_t lw_phase_blocks_open(void)
{
    return innermost ? innermost->count : 0;
}

/* It is no address, since a phase that was discarded may end after another has taken its memory. */
static lapwing_phase_token_ token_of(const struct lapwing_open_phase_ *phase)
{
    return (lapwing_phase_token_)(uintptr_t)((uint64_t)phase->serial << 32 | phase->scope);
}

static lapwing_phase_token_ open_phase(const char *name)
{
    static uint32_t serials;
    struct lapwing_open_phase_ *phase = malloc(sizeof *phase);
    if (!phase) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return NULL;
    }
    phase->serial = __atomic_add_fetch(&serials, 2, __ATOMIC_RELAXED) | 1;
    phase->count = lw_phase_blocks_open() + 1;
    phase->outer = innermost;
    innermost = phase;
    start_measuring(&phase->run, name);
    phase->scope = lapwing_scope_open_dynamic_(name);
    phase->run.started_ns = lw_os_monotonic_ns();
    return token_of(phase);
}

lapwing_phase_token_ lapwing_phase_open_(const char *name)
{
    if (lw_is_busy()) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return NULL;
    }
    int saved_errno = errno;
    lapwing_phase_token_ token = lw_recorder_start() ? open_phase(name) : NULL;
    errno = saved_errno;
    return token;
}

static void discard_innermost(void)
{
    struct lapwing_open_phase_ *phase = innermost;
    innermost = phase->outer;
    lw_meter_stop(&phase->run.meter);
    lw_warmup_gains_end(phase->run.warmup);
    free(phase);
}

static void end_innermost(void)
{
    struct lapwing_open_phase_ *phase = innermost;
    int64_t ended_ns = lw_os_monotonic_ns();
    innermost = phase->outer;
    if (phase->scope)
        lapwing_scope_close_(phase->scope);
    record_run(&phase->run, ended_ns);
    free(phase);
}

/* Either an unwind has ended it, or it is ending out of turn and only its scope can be kept. */
static void close_unlisted(uint32_t scope)
{
    if (!scope)
        return;
    if (!lw_token_dropped_depth(scope) && !lw_token_is_inherited(scope) &&
        !lw_late_call_cancelled_at(scope))
        lw_store_count(LW_INCIDENT_LOST_PHASE);
    lapwing_scope_close_(scope);
}

/* A longjmp may have skipped the blocks inside it. */
void lapwing_phase_close_(lapwing_phase_token_ token)
{
    const struct lapwing_open_phase_ *phase = innermost;
    while (phase && token_of(phase) != token)
        phase = phase->outer;
    if (!phase) {
        close_unlisted((uint32_t)(uintptr_t)token);
        return;
    }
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
            lw_scope_unwind_block(innermost->scope);
        innermost->scope = 0;
        end_innermost();
    }
    errno = saved_errno;
}
