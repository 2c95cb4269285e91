#include "cli/stacks/stacks.h"

#include "cli/cli.h"
#include "cli/memory.h"
#include "cli/stacks/collector.h"

#include "api/private.h"
#include "base/hash.h"
#include "format/shared.h"
#include "os/cpu.h"
#include "os/os.h"
#include "render/document/units.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MS 1e6

/* At the usual rates, this spreads even a few hundred events evenly over a loop that takes a round
 * number of milliseconds. */
#define EVENT_PERIOD_FACTOR 0.958

/* The share of a core for looking at threads: some in any case, and more for each active one. */
#define LOOKING_SHARE 0.004
#define LOOKING_SHARE_EACH 0.006
#define LOOKING_RESERVE_NS (20 * MS) /* What may be spent ahead of that. */

enum {
    MOST_PAID_THREADS = 16,
    FLUSH_BYTES = 256 << 10
};

struct cli_stacks {
    struct collector collector;
    uint32_t rate_hz;
    char *unwinder;
    const char *command;
    struct lw_os_ticker *ticker;
    pthread_mutex_t ticker_mutex; /* Held while it starts. */
    bool has_run;

    double look_ns, flush_ns, search_ns; /* When each is next due. */
    double began_ns, looked_ns, overspent_ns, drain_gap_ns;
    uint64_t random;
};

/* Earlier kernels raise a CPU timer's signal inside a system call, which it may then interrupt. */
static bool is_kernel_safe(const struct utsname *system)
{
    char *rest;
    unsigned long major = strtoul(system->release, &rest, 10);
    return major > 5 || (major == 5 && *rest && strtoul(rest + 1, NULL, 10) >= 10);
}

/* A timer that is shorter than the kernel's tick fires on every one. */
static void choose_periods(struct exchange_table *settings, uint32_t rate_hz, bool has_events)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    double period_ns = 1e9 / rate_hz, timer_ns = has_events ? 4 * MS : fmin(period_ns, 4 * MS);
    settings->period_ns = (uint64_t)period_ns;
    settings->event_ns = (uint64_t)(period_ns * EVENT_PERIOD_FACTOR);
    settings->timer_ns =
        (uint64_t)(timer_ns < 1.5 * (double)tick.tv_nsec ? (double)tick.tv_nsec / 2 : timer_ns);
}

struct cli_stacks *cli_stacks_open(uint32_t rate_hz, const char *unwinder)
{
    struct utsname system;
    if (uname(&system) == 0 && !is_kernel_safe(&system)) {
        cli_fail("--stacks needs Linux 5.10 or later, and this is %s", system.release);
        return NULL;
    }
    struct cli_stacks *stacks = memory_need(calloc(1, sizeof *stacks));
    struct collector *collector = &stacks->collector;
    stacks->rate_hz = rate_hz;
    stacks->unwinder = memory_format("%s", unwinder);
    pthread_mutex_init(&stacks->ticker_mutex, NULL);
    collector->probe_event = events_open_probe();
    choose_periods(&collector->settings, rate_hz, collector->probe_event >= 0);
    int error = lanes_create(collector);
    if (!error)
        return stacks;
    cli_fail("--stacks cannot share memory with the command: %s", strerror(error));
    free(stacks->unwinder);
    free(stacks);
    return NULL;
}

/* The command has its environment and its limits by now. Each of its threads takes descriptors. */
void cli_stacks_prepare(struct cli_stacks *stacks, int32_t pid, const char *command,
                        const char *folder)
{
    if (!stacks)
        return;
    unsetenv(EXCHANGE_SETTING);
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    stacks->command = command;
    stacks->collector.command_pid = pid;
    char key[24], rate[16];
    snprintf(key, sizeof key, "%" PRIu64, lw_os_process_key(pid));
    snprintf(rate, sizeof rate, "%" PRIu32, stacks->rate_hz);
    outlet_open(&stacks->collector.outlet,
                (char *[]){stacks->unwinder, (char *)folder, key, rate, NULL});
}

/* The gap varies, so that no loop can keep step with it. */
static void look(struct cli_stacks *stacks, double now_ns)
{
    int64_t cpu_ns = lw_os_thread_cpu_ns();
    struct look look = watch_look(&stacks->collector);
    double share =
        LOOKING_SHARE + LOOKING_SHARE_EACH * fmin((double)look.active, MOST_PAID_THREADS);
    stacks->overspent_ns = fmax(stacks->overspent_ns - share * (now_ns - stacks->looked_ns), 0) +
                           (double)(lw_os_thread_cpu_ns() - cpu_ns);
    stacks->looked_ns = now_ns;
    double period_ns = fmin(fmax((double)stacks->collector.settings.period_ns, 2 * MS), 100 * MS);
    /* The ends of a long wait need not be timed closely, once the run is long too. */
    double rest_ns = look.active ? 25 * MS : fmin((double)look.quiet_ns / 40, 50 * MS);
    rest_ns = fmin(rest_ns, (now_ns - stacks->began_ns) / 400);
    double gap_ns = fmax(look.saw_waiting ? period_ns : fmax(period_ns, rest_ns),
                         fmin((stacks->overspent_ns - LOOKING_RESERVE_NS) / share, 200 * MS));
    stacks->look_ns =
        now_ns + gap_ns * (0.5 + (double)(lw_hash_mix(++stacks->random) >> 11) / 0x1p53);
}

static void send_to_unwinder(struct cli_stacks *stacks, double now_ns)
{
    struct outlet *outlet = &stacks->collector.outlet;
    if (now_ns < stacks->flush_ns && outlet_waiting_bytes(outlet) < FLUSH_BYTES)
        return;
    if (stacks->collector.has_tick_samples)
        outlet_add(outlet, 0,
                   &(struct message){.bytes = sizeof(struct message), .type = MESSAGE_ON_TICK});
    outlet_flush(outlet);
    stacks->flush_ns = now_ns + 100 * MS;
}

static void search(struct cli_stacks *stacks, double now_ns)
{
    int64_t cpu_ns = lw_os_thread_cpu_ns();
    strangers_find(&stacks->collector);
    stacks->search_ns = now_ns + fmax(250 * MS, 3000 * (double)(lw_os_thread_cpu_ns() - cpu_ns));
}

/* Lanes are drained more often as they get fuller. */
static void tick(void *context)
{
    struct cli_stacks *stacks = context;
    double fullness = lanes_drain(&stacks->collector, false);
    double now_ns = (double)lw_os_monotonic_ns();
    if (now_ns >= stacks->search_ns)
        search(stacks, now_ns);
    if (now_ns + MS / 2 >= stacks->look_ns)
        look(stacks, now_ns);
    send_to_unwinder(stacks, now_ns);
    double gap_ns = stacks->drain_gap_ns * (fullness > 0.25 ? 0.25 : fullness < 0.1 ? 1.25 : 0.8);
    stacks->drain_gap_ns = fmin(fmax(gap_ns, 1 * MS), 75 * MS);
    pthread_mutex_lock(&stacks->ticker_mutex);
    lw_os_ticker_set_interval(
        stacks->ticker,
        (int64_t)fmax(fmin(stacks->drain_gap_ns, stacks->look_ns - now_ns), MS / 2));
    pthread_mutex_unlock(&stacks->ticker_mutex);
}

void cli_stacks_start(struct cli_stacks *stacks)
{
    if (!stacks)
        return;
    stacks->has_run = true;
    stacks->drain_gap_ns = 4 * MS;
    stacks->began_ns = (double)lw_os_monotonic_ns();
    stacks->search_ns = stacks->began_ns + 250 * MS;
    pthread_mutex_lock(&stacks->ticker_mutex);
    stacks->ticker = lw_os_ticker_start((int64_t)(2 * MS), tick, stacks);
    pthread_mutex_unlock(&stacks->ticker_mutex);
}

static void warn(const struct collector *collector)
{
    if (collector->has_tick_samples)
        lapwing_private_warn(
            "stacks_on_tick",
            collector->probe_event < 0
                ? "perf_event_open is denied, so stacks were sampled on the kernel's tick. A loop "
                  "that a clock keeps in step with the tick cannot be read right. To rule that "
                  "out, allow the call, with kernel.perf_event_paranoid at 2 or less."
                : "A process handles SIGURG or keeps its memory private, so its stacks were "
                  "sampled on the kernel's tick. A loop that a clock keeps in step with the tick "
                  "cannot be read right.");
    if (collector->has_private_process)
        lapwing_private_warn("stacks_private",
                             "A process did not let its memory be read, so its blocked time has no "
                             "stacks. Check kernel.yama.ptrace_scope, or run as root.");
    if (access("/proc/self/schedstat", R_OK) != 0)
        lapwing_private_warn("stacks_no_schedstat",
                             "This kernel has no /proc/PID/schedstat, so blocked time was not "
                             "sampled. Use one built with CONFIG_SCHED_INFO.");
    char message[256];
    snprintf(message, sizeof message,
             "Samples of %s of CPU time came too fast to be kept, and that time is unexplained. "
             "Give --stacks a lower rate.",
             lw_units_time((double)collector->lost_ns).text);
    if (collector->lost_ns)
        lapwing_private_warn("stacks_lost", message);
}

void cli_stacks_stop(struct cli_stacks *stacks)
{
    if (!stacks)
        return;
    struct collector *collector = &stacks->collector;
    if (stacks->ticker)
        lw_os_ticker_stop(stacks->ticker);
    LW_STORE(collector->table->is_closed, true);
    lanes_drain(collector, true);
    strangers_report_command(collector, stacks->command);
    send_to_unwinder(stacks, INFINITY);
    warn(collector);
}

void cli_stacks_close(struct cli_stacks *stacks)
{
    if (!stacks)
        return;
    struct collector *collector = &stacks->collector;
    if (!outlet_close(&collector->outlet) && stacks->has_run)
        lapwing_private_warn("unwinder_failed",
                             "lapwing-unwinder failed, so the stacks stop early or are missing. "
                             "Run it by itself to see whether it lacks a library.");
    lanes_destroy(collector);
    if (collector->probe_event >= 0)
        close(collector->probe_event);
    free(collector->processes);
    free(stacks->unwinder);
    free(stacks);
}
