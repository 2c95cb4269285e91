#include "bench/surroundings.h"

#include "os/machine.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/store.h"

#include <math.h>

void lw_surroundings_record_machine(void)
{
    static uint32_t recorded_in; /* A generation plus 1, under the store lock. */
    struct lw_os_machine machine;
    lw_os_machine_describe(&machine);
    const char *const facts[][2] = {{"processor", machine.processor},
                                    {"governor", machine.governor},
                                    {"system", machine.system},
                                    {"lapwing", LW_VERSION}};
    lw_store_lock();
    bool is_new = recorded_in != lw_recorder_generation() + 1;
    recorded_in = lw_recorder_generation() + 1;
    for (size_t i = 0; i < sizeof facts / sizeof *facts && is_new; i++)
        if (*facts[i][1])
            lw_notes_add(LW_RECORD_FACT, facts[i][0], facts[i][1]);
    lw_store_unlock();
}

void lw_surroundings_open(struct lw_surroundings *surroundings, struct lw_trial_record *head)
{
    surroundings->is_recorded = lw_recorder_start();
    if (!surroundings->is_recorded)
        return;
    lw_surroundings_record_machine();
    lw_os_quota_find(&surroundings->quota);
    head->cpus = lw_os_affinity_count();
    head->quota = surroundings->quota.in_sight ? surroundings->quota.cores : NAN;
    head->load = lw_os_load_average();
}

static struct lw_surroundings_reading take_reading(const struct lw_surroundings *surroundings)
{
    return (struct lw_surroundings_reading){
        lw_os_monotonic_ns(),
        lw_os_process_cpu_ns() + lw_os_ended_children_cpu_ns() + surroundings->workers_cpu_ns,
        lw_os_quota_throttled_ns(&surroundings->quota), lw_os_system_cpu_read()};
}

void lw_surroundings_resume(struct lw_surroundings *surroundings)
{
    if (surroundings->is_recorded)
        surroundings->from = take_reading(surroundings);
}

static void add_if_known(int64_t *sum, int64_t from, int64_t to, int64_t amount)
{
    *sum = *sum < 0 || from < 0 || to < 0 ? -1 : *sum + (amount > 0 ? amount : 0);
}

static int64_t all_ticks(struct lw_os_system_cpu cpu)
{
    return cpu.busy + cpu.idle + cpu.steal;
}

void lw_surroundings_pause(struct lw_surroundings *surroundings)
{
    if (!surroundings->is_recorded)
        return;
    struct lw_surroundings_reading from = surroundings->from, to = take_reading(surroundings);
    struct lw_trial_conditions *sums = &surroundings->conditions;
    int64_t tick_ns = lw_os_system_tick_ns();
    sums->watched_ns += to.at_ns - from.at_ns;
    add_if_known(&sums->machine_cpu_ns, from.system.busy, to.system.busy,
                 (all_ticks(to.system) - all_ticks(from.system)) * tick_ns);
    add_if_known(&sums->others_cpu_ns, from.system.busy, to.system.busy,
                 (to.system.busy - from.system.busy) * tick_ns - (to.own_cpu_ns - from.own_cpu_ns));
    add_if_known(&sums->stolen_ns, from.system.steal, to.system.steal,
                 (to.system.steal - from.system.steal) * tick_ns);
    add_if_known(&sums->throttled_ns, from.throttled_ns, to.throttled_ns,
                 to.throttled_ns - from.throttled_ns);
}
