/* CPU use between two marks. */
#include "monitor/cpu.h"

#include "base/hash.h"
#include "format/public.h"
#include "os/each_tick.h"
#include "record/recorder.h"
#include "record/store.h"

#include <lapwing/resources.h>

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum {
    LEAST_SYSTEM_TICKS = 5,    /* Each CPU's count may be a tick out, at either end. */
    INTERRUPTED_NS = 500000,   /* A reading this slow has probably lost its CPU half way. */
    QUOTA_LIFE_NS = 1000000000 /* Finding it costs ten marks, and it seldom changes. */
};

struct mark {
    uint64_t process; /* Never 0, so a zeroed mark is refused. */
    struct lw_cpu_time time;
    struct lw_os_system_cpu system;
    struct lw_os_process_counts counts;
    double quota_cores;
    uint64_t quota_group;
    int64_t throttled_ns;
};

static_assert(sizeof(struct mark) <= sizeof(lapwing_cpu_mark), "a mark fits its public type");

/* Under the store lock. */
static struct {
    struct lw_os_quota found;
    uint64_t group;
    int64_t stale_ns;
} quota;

/* Until then there is known to be no quota. Taking the lock would cost two system calls. */
static int64_t unlimited_until_ns;

LW_EACH_TICK struct lw_cpu_time lw_cpu_time_now(void)
{
    struct lw_cpu_time time = {.at_ns = lw_os_monotonic_ns()};
    for (int attempt = 0; attempt < 2; attempt++) {
        int64_t began = time.at_ns;
        time.used_ns = lw_os_process_cpu_poll_ns();
        time.at_ns = lw_os_monotonic_ns();
        if (time.at_ns - began < INTERRUPTED_NS)
            break;
    }
    return time;
}

LW_EACH_TICK double lw_cpu_cores_between(struct lw_cpu_time from, struct lw_cpu_time to)
{
    if (to.at_ns - from.at_ns <= lw_os_least_cpu_interval_ns())
        return NAN;
    int64_t used_ns = to.used_ns > from.used_ns ? to.used_ns - from.used_ns : 0;
    return (double)used_ns / (double)(to.at_ns - from.at_ns);
}

static struct lw_system_usage unknown_system(const char *reason)
{
    return (struct lw_system_usage){NAN, NAN, reason, reason};
}

struct lw_system_usage lw_cpu_system_between(struct lw_os_system_cpu from,
                                             struct lw_os_system_cpu to, int64_t wall_ns)
{
    static const char went_back[] = "the kernel's counters went backwards";
    if (from.busy < 0 || to.busy < 0)
        return unknown_system("the system gave no CPU figures");
    if (wall_ns < LEAST_SYSTEM_TICKS * lw_os_system_tick_ns())
        return unknown_system("the interval is too short for the kernel's tick");
    double busy = (double)(to.busy - from.busy);
    double idle = (double)(to.idle - from.idle);
    /* Idle and iowait are rounded down apart, so their sum may lose a tick. */
    if (busy < 0 || idle < -1)
        return unknown_system(went_back);
    double counted = busy + fmax(idle, 0);
    if (counted == 0)
        return unknown_system("the kernel's counters did not move");
    struct lw_system_usage usage = {.utilization = busy / counted, .steal = NAN};
    double stolen = (double)(to.steal - from.steal);
    if (from.steal < 0 || to.steal < 0)
        usage.steal_unknown = "this kernel does not count stolen time";
    else if (stolen < 0)
        usage.steal_unknown = went_back;
    else
        usage.steal = stolen / (counted + stolen);
    return usage;
}

static void read_quota(struct mark *mark)
{
    int64_t now = lw_os_monotonic_ns();
    if (now < LW_LOAD(unlimited_until_ns)) {
        mark->quota_cores = INFINITY;
        return;
    }
    lw_store_lock();
    if (now >= quota.stale_ns) {
        lw_os_quota_find(&quota.found);
        bool is_unlimited = quota.found.in_sight && isinf(quota.found.cores);
        quota.group = is_unlimited ? 0 : lw_hash_text(quota.found.counters);
        quota.stale_ns = now + QUOTA_LIFE_NS;
        LW_STORE(unlimited_until_ns, is_unlimited ? quota.stale_ns : 0);
    }
    mark->quota_cores = quota.found.cores;
    mark->quota_group = quota.group;
    mark->throttled_ns = lw_os_quota_throttled_ns(&quota.found);
    lw_store_unlock();
}

/* The slow search for a quota comes before the clocks, and so falls outside a first interval. */
static struct mark take_mark(void)
{
    struct mark mark = {.process =
                            (uint64_t)lw_recorder_generation() << 32 | (uint64_t)lw_os_pid()};
    read_quota(&mark);
    mark.system = lw_os_system_cpu_poll();
    mark.time = lw_cpu_time_now();
    mark.counts = lw_os_process_counts_read();
    return mark;
}

lapwing_cpu_mark lapwing_cpu_now(void)
{
    int saved_errno = errno;
    struct mark mark = take_mark();
    lapwing_cpu_mark out = {{0}};
    memcpy(&out, &mark, sizeof mark);
    errno = saved_errno;
    return out;
}

static int64_t rise(int64_t from, int64_t to)
{
    if (from < 0 || to < 0)
        return LAPWING_UNKNOWN;
    return to > from ? to - from : 0;
}

static void describe_counts(const struct lw_os_process_counts *from,
                            const struct lw_os_process_counts *to, lapwing_cpu_usage *usage)
{
    usage->user_ns = rise(from->user_ns, to->user_ns);
    usage->system_ns = rise(from->system_ns, to->system_ns);
    usage->voluntary_switches = rise(from->voluntary_switches, to->voluntary_switches);
    usage->involuntary_switches = rise(from->involuntary_switches, to->involuntary_switches);
    usage->minor_faults = rise(from->minor_faults, to->minor_faults);
    usage->major_faults = rise(from->major_faults, to->major_faults);
    if (to->voluntary_switches < 0)
        usage->counts_unknown = "this system does not count switches and faults by kind";
    if (!lw_os_counts_io())
        usage->io_unknown = "this kernel does not count a process's I/O to storage";
    usage->read_bytes =
        usage->io_unknown ? LAPWING_UNKNOWN : rise(from->read_bytes, to->read_bytes);
    usage->written_bytes =
        usage->io_unknown ? LAPWING_UNKNOWN : rise(from->written_bytes, to->written_bytes);
}

static const char *why_throttling_is_unknown(const struct mark *from, const struct mark *to)
{
    if (from->throttled_ns < 0 || to->throttled_ns < 0)
        return "no cgroup of the process could be read";
    if (from->quota_group != to->quota_group)
        return "the quota moved to another cgroup";
    return to->throttled_ns < from->throttled_ns ? "the kernel's counters went backwards" : NULL;
}

static lapwing_cpu_usage describe(const struct mark *from, const struct mark *to)
{
    lapwing_cpu_usage usage = {.size = sizeof usage,
                               .wall_ns = to->time.at_ns - from->time.at_ns,
                               .cpu_ns = rise(from->time.used_ns, to->time.used_ns),
                               .cores = lw_cpu_cores_between(from->time, to->time),
                               .throttled_unknown = why_throttling_is_unknown(from, to)};
    int64_t cpus = lw_os_affinity_count();
    usage.allowed_cores = cpus > 0 ? fmin((double)cpus, to->quota_cores) : NAN;
    usage.utilization = usage.cores / usage.allowed_cores;
    if (isnan(usage.utilization))
        usage.cores_unknown = cpus > 0 ? "the interval is too short for the CPU clock"
                                       : "the process's affinity could not be read";
    struct lw_system_usage system = lw_cpu_system_between(from->system, to->system, usage.wall_ns);
    usage.system_utilization = system.utilization;
    usage.system_steal = system.steal;
    usage.system_unknown = system.unknown;
    usage.steal_unknown = system.steal_unknown;
    usage.throttled_ns =
        usage.throttled_unknown ? LAPWING_UNKNOWN : to->throttled_ns - from->throttled_ns;
    describe_counts(&from->counts, &to->counts, &usage);
    return usage;
}

int lapwing_cpu_between(const lapwing_cpu_mark *from, const lapwing_cpu_mark *to,
                        lapwing_cpu_usage *usage)
{
    if (!from || !usage || !LW_REACHES(usage, counts_unknown))
        return LAPWING_ERROR_ARGUMENT;
    lapwing_cpu_mark end = to ? *to : lapwing_cpu_now();
    struct mark first;
    struct mark last;
    memcpy(&first, from, sizeof first);
    memcpy(&last, &end, sizeof last);
    if (!first.process || first.process != last.process || last.time.at_ns < first.time.at_ns)
        return LAPWING_ERROR_ARGUMENT;
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lapwing_cpu_usage described = describe(&first, &last);
    pthread_setcancelstate(cancel_state, &cancel_state);
    lw_sized_copy(usage, &described);
    errno = saved_errno;
    return 0;
}
