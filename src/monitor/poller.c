#include "monitor/poller.h"

#include "format/public.h"
#include "format/rss_span.h"
#include "format/series_point.h"
#include "monitor/cpu.h"
#include "monitor/gpu.h"
#include "monitor/levels.h"
#include "os/each_tick.h"
#include "record/peak.h"
#include "record/recorder.h"
#include "record/series.h"
#include "record/store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SYSTEM_INTERVAL_NS = 200000000, /* Twenty of the kernel's ticks. */
    MARK_INTERVAL_NS = SYSTEM_INTERVAL_NS,
    SHORTEST_CPU_INTERVAL_NS = 1000000
};

/* An exact CPU time means asking after every thread, and a process may have hundreds. It may take
 * this much of each interval, or this share of it if that is more. */
#define CPU_ALLOWANCE_NS 10000.0
#define CPU_BUDGET 0.001

/* The peak and mean of one figure. */
struct track {
    struct lw_series_log series;
    struct lw_series_point whole;
    bool has_readings;
};

struct gpu_tracks {
    lapwing_gpu_reading latest;
    double first_joules;
    struct track used, process, utilization, power;
};

/* From one beginning to its end. What a reader uses changes only under the store lock. */
struct run {
    bool running;
    uint32_t generation;
    uint64_t readings;
    struct lw_cpu_time first_cpu, last_cpu;
    struct lw_os_system_cpu last_system;
    int64_t last_ns, last_system_ns, last_mark_ns, cpu_cost_ns;
    struct lw_backoff cpu_backoff, pss_backoff;
    struct lw_peak_watch watch;
    struct lw_peak_poller enrolment;
    struct track cpu, system, rss, pss;
    bool pss_estimated;
    struct lw_gpus *gpus;
    size_t gpu_count;
    uint64_t gpu_ticket; /* From when the driver was last asked. */
};

struct lw_poller {
    lapwing_monitor_options options;
    struct run run;
    struct gpu_tracks gpus[]; /* As many as were asked for. */
};

struct lw_poller *lw_poller_create(const lapwing_monitor_options *options)
{
    size_t gpus = (size_t)__builtin_popcountll(options->gpus);
    struct lw_poller *poller = calloc(1, sizeof *poller + gpus * sizeof *poller->gpus);
    if (poller)
        poller->options = *options;
    return poller;
}

void lw_poller_free(struct lw_poller *poller)
{
    if (poller)
        lw_gpus_close(poller->run.gpus);
    free(poller);
}

/* Under the store lock. */
LW_EACH_TICK static void merge(struct track *track, struct lw_series_point point)
{
    if (!(point.mean >= 0))
        return;
    track->whole = track->has_readings ? lw_series_point_merge(track->whole, point) : point;
    track->has_readings = true;
}

LW_EACH_TICK static void add(struct track *track, struct lw_series_point point)
{
    lw_store_lock();
    merge(track, point);
    lw_store_unlock();
    lw_series_add_point(track->series, point);
}

/* A level stands for the time since it was last read. */
static struct lw_series_point level(const struct track *track, int64_t now_ns, double value)
{
    return (struct lw_series_point){now_ns, track->has_readings ? now_ns - track->whole.end_ns : 0,
                                    value, value};
}

/* The sliver that a stop leaves counts towards the mean, but is too short to give a peak. */
LW_EACH_TICK static void poll_cpu(struct run *run, int64_t now_ns, bool is_last)
{
    bool is_sliver =
        now_ns - run->last_cpu.at_ns < SHORTEST_CPU_INTERVAL_NS + lw_os_least_cpu_interval_ns();
    if (!is_last && (is_sliver || !lw_backoff_is_due(&run->cpu_backoff, now_ns)))
        return;
    struct lw_cpu_time time = lw_cpu_time_now();
    /* Timing it by the CPU clock would double its cost. A preemption is slow once, not twice. */
    int64_t cost_ns = time.at_ns - now_ns;
    lw_backoff_charge(&run->cpu_backoff, now_ns,
                      cost_ns < run->cpu_cost_ns ? cost_ns : run->cpu_cost_ns);
    run->cpu_cost_ns = cost_ns;
    double cores = lw_cpu_cores_between(run->last_cpu, time);
    if (!is_sliver || !run->cpu.has_readings)
        add(&run->cpu,
            (struct lw_series_point){time.at_ns, time.at_ns - run->last_cpu.at_ns, cores, cores});
    lw_store_lock();
    run->last_cpu = time;
    lw_store_unlock();
}

static void poll_system(struct run *run, int64_t now_ns, bool is_last)
{
    int64_t covered = now_ns - run->last_system_ns;
    if (!is_last && covered < SYSTEM_INTERVAL_NS)
        return;
    struct lw_os_system_cpu system = lw_os_system_cpu_poll();
    double share = lw_cpu_system_between(run->last_system, system, covered).utilization;
    add(&run->system, (struct lw_series_point){now_ns, covered, share, share});
    run->last_system = system;
    run->last_system_ns = now_ns;
}

/* When the kernel's mark has risen, it gives the height of a spike that fell between readings.
 * Reading it costs ten times as much, so its point may come up to MARK_INTERVAL_NS late. */
LW_EACH_TICK static void poll_rss(struct run *run, int64_t now_ns, bool is_last)
{
    lw_store_lock();
    bool reads_mark = !run->readings || is_last || now_ns - run->last_mark_ns >= MARK_INTERVAL_NS;
    if (!run->readings)
        lw_peak_watch_begin(&run->watch);
    else if (is_last)
        lw_peak_check();
    else if (reads_mark)
        lw_peak_check_if_moved();
    else
        lw_peak_poll();
    run->last_mark_ns = reads_mark ? now_ns : run->last_mark_ns;
    struct lw_series_point point = level(&run->rss, now_ns, (double)lw_peak_latest().rss);
    if ((double)run->watch.rss.peak_seen > run->rss.whole.max)
        point.max = (double)run->watch.rss.peak_seen;
    merge(&run->rss, point);
    run->readings++;
    run->last_ns = now_ns;
    lw_store_unlock();
    lw_series_add_point(run->rss.series, point);
}

static void poll_pss(struct run *run, int64_t now_ns, bool is_last)
{
    if (!is_last && !lw_backoff_is_due(&run->pss_backoff, now_ns))
        return;
    uint64_t estimates = lw_level_pss_estimates();
    int64_t bytes = lw_level_read(LW_LEVEL_PSS, &run->pss_backoff, NULL);
    lw_store_lock();
    run->pss_estimated |= lw_level_pss_estimates() != estimates;
    lw_store_unlock();
    add(&run->pss, level(&run->pss, now_ns, (double)bytes));
}

static void merge_gpu(struct gpu_tracks *gpu, const lapwing_gpu_reading *reading, int64_t now_ns)
{
    gpu->latest = *reading;
    merge(&gpu->used, level(&gpu->used, now_ns, (double)reading->used_bytes));
    merge(&gpu->process, level(&gpu->process, now_ns, (double)reading->process_bytes));
    merge(&gpu->utilization, level(&gpu->utilization, now_ns, reading->utilization));
    merge(&gpu->power, level(&gpu->power, now_ns, reading->power_watts));
}

/* The cards' series are written by their own poller. */
static void poll_gpus(struct lw_poller *poller, int64_t now_ns, bool is_last)
{
    struct run *run = &poller->run;
    int64_t pid = lw_os_pid();
    lw_store_lock();
    if (is_last || !lw_gpus_is_waiting(run->gpus))
        run->gpu_ticket = lw_peak_ticket();
    lw_store_unlock();
    if (!lw_gpus_poll(run->gpus, &pid, 1, is_last))
        return;
    int64_t held = 0;
    lw_store_lock();
    for (size_t i = 0; i < lw_gpus_count(run->gpus); i++) {
        const lapwing_gpu_reading *reading = lw_gpus_latest(run->gpus, i);
        if (run->gpu_count == i)
            poller->gpus[run->gpu_count++] =
                (struct gpu_tracks){.first_joules = reading->energy_joules};
        merge_gpu(&poller->gpus[i], reading, now_ns);
        held = held < 0 || reading->process_bytes < 0 ? -1 : held + reading->process_bytes;
    }
    lw_peak_credit(LW_LEVEL_GPU, held, run->gpu_ticket);
    lw_store_unlock();
}

LW_EACH_TICK static void poll_costly_levels(struct lw_poller *poller, int64_t now_ns, bool is_last)
{
    if (poller->options.pss)
        poll_pss(&poller->run, now_ns, is_last);
    if (poller->run.gpus)
        poll_gpus(poller, now_ns, is_last);
}

LW_EACH_TICK static void take_reading(struct lw_poller *poller, bool is_last)
{
    int64_t now_ns = lw_os_monotonic_ns();
    poll_cpu(&poller->run, now_ns, is_last);
    poll_rss(&poller->run, now_ns, is_last);
    poll_system(&poller->run, now_ns, is_last);
    poll_costly_levels(poller, now_ns, is_last);
}

LW_EACH_TICK void lw_poller_poll(struct lw_poller *poller)
{
    take_reading(poller, false);
}

/* The clocks start after the driver has loaded, which can take a second. */
void lw_poller_begin(struct lw_poller *poller)
{
    const lapwing_monitor_options *options = &poller->options;
    struct run fresh = {.running = true,
                        .generation = lw_recorder_generation(),
                        .cpu_backoff.budget =
                            fmax(CPU_BUDGET, CPU_ALLOWANCE_NS / (double)options->interval_ns),
                        .pss_backoff.budget = options->pss_budget};
    fresh.cpu.series = lw_series_open("CPU", LW_SERIES_CORES);
    fresh.system.series = lw_series_open("system CPU", LW_SERIES_FRACTION);
    fresh.rss.series = lw_series_open("RSS", LW_SERIES_BYTES);
    if (options->pss)
        fresh.pss.series = lw_series_open("PSS", LW_SERIES_BYTES);
    struct lw_gpus *inherited = poller->run.gpus;
    fresh.gpus = lw_gpus_open(options->gpus);
    fresh.last_system = lw_os_system_cpu_poll();
    fresh.first_cpu = fresh.last_cpu = lw_cpu_time_now();
    fresh.last_ns = fresh.last_system_ns = fresh.first_cpu.at_ns;
    unsigned levels = (options->pss ? LW_LEVEL_BIT(LW_LEVEL_PSS) : 0) |
                      (fresh.gpus ? LW_LEVEL_BIT(LW_LEVEL_GPU) : 0);

    lw_store_lock();
    poller->run = fresh;
    poller->run.enrolment =
        (struct lw_peak_poller){.of_rss = true, .levels = levels, .is_monitor = true};
    lw_peak_poller_begin(&poller->run.enrolment);
    lw_store_unlock();
    lw_gpus_close(inherited);
    poll_rss(&poller->run, fresh.last_ns, false);
    poll_costly_levels(poller, fresh.last_ns, false);
}

void lw_poller_end(struct lw_poller *poller)
{
    struct run *run = &poller->run;
    take_reading(poller, true);
    lw_store_lock();
    lw_peak_watch_drop(&run->watch);
    lw_peak_poller_end(&run->enrolment);
    struct lw_gpus *gpus = run->gpus;
    run->gpus = NULL;
    run->running = false;
    lw_store_unlock();
    lw_gpus_close(gpus);
}

bool lw_poller_is_running(const struct lw_poller *poller)
{
    return poller->run.running && poller->run.generation == lw_recorder_generation();
}

static double mean_of(const struct track *track)
{
    return track->has_readings ? track->whole.mean : NAN;
}

static double peak_of(const struct track *track)
{
    return track->has_readings ? track->whole.max : NAN;
}

lapwing_monitor_figures lw_poller_figures(const struct lw_poller *poller)
{
    const struct run *run = &poller->run;
    lw_store_lock();
    if (lw_poller_is_running(poller))
        lw_peak_check();
    lapwing_monitor_figures figures = {
        .size = sizeof figures,
        .running = lw_poller_is_running(poller),
        .samples = run->readings,
        .wall_ns = run->last_ns - run->first_cpu.at_ns,
        .mean_cores = lw_cpu_cores_between(run->first_cpu, run->last_cpu),
        .mean_system_utilization = mean_of(&run->system),
        .peak_system_utilization = peak_of(&run->system),
        .mean_rss_bytes = lw_public_integer(mean_of(&run->rss)),
        .peak_rss_bytes = run->rss.has_readings ? run->watch.rss.peak_seen : LAPWING_UNKNOWN,
        .peak_rss_method = run->rss.has_readings ? lw_rss_span_method(&run->watch.rss, true)
                                                 : LAPWING_PEAK_UNKNOWN,
        .mean_pss_bytes = lw_public_integer(mean_of(&run->pss)),
        .peak_pss_bytes = lw_public_integer(peak_of(&run->pss)),
        .pss_estimated = run->pss_estimated,
        .gpu_count = (int)run->gpu_count};
    figures.peak_cores = fmax(peak_of(&run->cpu), figures.mean_cores);
    lw_store_unlock();
    return figures;
}

bool lw_poller_gpu(const struct lw_poller *poller, size_t position,
                   lapwing_monitor_gpu_figures *gpu)
{
    lw_store_lock();
    bool exists = position < poller->run.gpu_count;
    if (exists) {
        const struct gpu_tracks *tracks = &poller->gpus[position];
        double joules = tracks->latest.energy_joules - tracks->first_joules;
        *gpu = (lapwing_monitor_gpu_figures){
            .size = sizeof *gpu,
            .index = tracks->latest.index,
            .mean_used_bytes = lw_public_integer(mean_of(&tracks->used)),
            .peak_used_bytes = lw_public_integer(peak_of(&tracks->used)),
            .mean_process_bytes = lw_public_integer(mean_of(&tracks->process)),
            .peak_process_bytes = lw_public_integer(peak_of(&tracks->process)),
            .mean_utilization = mean_of(&tracks->utilization),
            .peak_utilization = peak_of(&tracks->utilization),
            .mean_power_watts = mean_of(&tracks->power),
            .peak_power_watts = peak_of(&tracks->power),
            .energy_joules = joules >= 0 ? joules : NAN};
        memcpy(gpu->uuid, tracks->latest.uuid, sizeof gpu->uuid);
        memcpy(gpu->name, tracks->latest.name, sizeof gpu->name);
    }
    lw_store_unlock();
    return exists;
}
