#include "cli/launch/poller.h"

#include "cli/launch/command_log.h"
#include "cli/launch/process_tree/oom_watch.h"
#include "cli/launch/process_tree/pace.h"
#include "cli/launch/process_tree/process_tree.h"

#include "monitor/gpu.h"
#include "monitor/levels.h"
#include "record/series.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    PSS_TOLERANCE_DIVISOR = 200,
    CPU_ROUNDING_NS = 1000000,
    /* What a helper may take to exit after the command, and how often it is looked for. */
    HELPER_WALL_NS = 500000000,
    HELPER_CPU_NS = 100000000,
    HELPER_POLL_NS = 5000000
};

struct track {
    struct lw_series_log log;
    int64_t until_ns, bytes, peak;
};

struct cli_poller {
    struct cli_polling options;
    struct lw_os_ticker *ticker;
    int64_t reaped_peak_rss;

    /* Guards `reaped`, and `ticker` while that starts. A reading never holds it while it reads. */
    pthread_mutex_t mutex;
    struct lw_os_process_counts reaped;

    /* The rest is the ticker's while that runs. */
    struct cli_process_tree tree;
    struct cli_cpu_pace cpu_pace;
    struct cli_pss_pace pss_pace;
    struct cli_oom_watch oom;
    struct lw_os_quota quota;
    struct lw_gpus *gpus;
    int64_t pid, started_ns, throttled_before_ns;
    int64_t next_scan_ns; /* 0 if it is the next tick. */
    struct lw_os_process_counts work;
    struct lw_series_log cpu;
    struct track rss, pss;
    struct lw_command_totals totals;
    struct lw_command_record *record;
};

static void poll_gpus(struct cli_poller *poller, bool last)
{
    const struct cli_process_tree *tree = &poller->tree;
    int64_t *pids = poller->gpus ? calloc(tree->count + 1, sizeof *pids) : NULL;
    for (size_t i = 0; pids && i < tree->count; i++)
        pids[i] = tree->members[i].pid;
    lw_gpus_poll(poller->gpus, pids, pids ? tree->count : 0, last);
    free(pids);
}

static struct lw_command_member describe(const struct cli_process_tree_member *member)
{
    struct lw_command_member entry = {.order = member->order,
                                      .pid = member->pid,
                                      .parent_pid = member->now.parent_pid,
                                      .peak_rss = member->peak_rss,
                                      .cpu_ns = cli_work_cpu_ns(&member->now.own),
                                      .process_key = member->process_key,
                                      .born_wall_ns = member->born_wall_ns,
                                      .seen_wall_ns = member->seen_wall_ns};
    memcpy(entry.name, member->now.name, sizeof entry.name);
    memcpy(entry.command, member->command, sizeof entry.command);
    return entry;
}

static void log_end(const struct cli_process_tree_member *member, struct lw_os_end end)
{
    cli_command_log_member_end(
        &(struct lw_member_end){describe(member), end.exit_status, end.signal});
}

struct cli_poller *cli_poller_open(pid_t pid, const char *folder, const struct cli_polling *polling)
{
    struct cli_poller *poller = malloc(sizeof *poller);
    if (!poller)
        return NULL;
    *poller = (struct cli_poller){
        .options = *polling,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .pid = pid,
        .totals = {.throttled_ns = -1, .kernel_peak_rss = -1, .oom_kills = -1, .exit_status = -1}};
    /* First, so that the process which runs the driver is no member. */
    poller->gpus = lw_gpus_open_for_launcher(polling->gpus);
    if (!cli_process_tree_open(&poller->tree, pid, folder, true)) {
        cli_poller_close(poller);
        return NULL;
    }
    poller->tree.recorder_ended = polling->skip_members ? NULL : log_end;
    poller->options.skip_pss |= poller->tree.is_unlisted;
    poller->totals.flags = (polling->skip_pss ? LW_COMMAND_PSS_OFF : 0) |
                           (poller->tree.is_unlisted ? LW_COMMAND_UNLISTED : 0);
    poller->cpu = lw_series_open("tree CPU", LW_SERIES_CORES);
    poller->rss.log = lw_series_open("tree RSS", LW_SERIES_BYTES);
    if (!poller->options.skip_pss)
        poller->pss.log = lw_series_open("tree PSS", LW_SERIES_BYTES);
    poll_gpus(poller, false);
    cli_oom_watch_open(&poller->oom, pid, lw_os_monotonic_ns());
    lw_os_quota_find(&poller->quota);
    poller->throttled_before_ns = lw_os_quota_throttled_ns(&poller->quota);
    return poller;
}

/* `peak` is the highest value known so far. It shows in this point if no earlier one has it. */
static void extend(struct track *track, int64_t now_ns, int64_t bytes, int64_t peak)
{
    double max = (double)(peak > track->peak ? peak : bytes);
    lw_series_add_point(
        track->log, (struct lw_series_point){now_ns, now_ns - track->until_ns, (double)bytes, max});
    track->until_ns = now_ns;
    track->bytes = bytes;
    track->peak = peak;
}

static void draw_cpu(struct cli_poller *poller, struct lw_series_point point)
{
    if (point.covered_ns > 0)
        lw_series_add_point(poller->cpu, point);
}

static void list_members(struct cli_poller *poller)
{
    for (size_t i = 0; i < poller->tree.count; i++) {
        const struct cli_process_tree_member *member = &poller->tree.members[i];
        struct lw_command_member *place =
            cli_command_log_place(poller->record, member->order, member->peak_rss);
        if (!place)
            continue;
        struct lw_command_member entry = describe(member);
        if (place->order == entry.order) /* An orphan keeps the parent that it was found with. */
            entry.parent_pid = place->parent_pid;
        cli_command_log_member(place, &entry);
    }
}

static struct cli_process_tree_scan scan_tree(struct cli_poller *poller)
{
    pthread_mutex_lock(&poller->mutex);
    struct lw_os_process_counts reaped = poller->reaped;
    pthread_mutex_unlock(&poller->mutex);
    struct cli_process_tree_scan scan = cli_process_tree_scan(&poller->tree, &reaped);
    struct lw_command_totals *totals = &poller->totals;
    if (!poller->options.skip_members) {
        list_members(poller);
        totals->processes_seen = poller->tree.seen;
    }
    totals->running = scan.running;
    totals->flags |= poller->tree.drops_work ? LW_COMMAND_WORK_DROPPED : 0;
    if (scan.least_pss > totals->peak_pss)
        totals->peak_pss = scan.least_pss;
    return scan;
}

static void note_work(struct cli_poller *poller, const struct lw_os_process_counts *work,
                      int64_t now_ns)
{
    cli_work_raise(&poller->work, work);
    struct lw_command_totals *totals = &poller->totals;
    work = &poller->work;
    totals->wall_ns = now_ns - poller->started_ns;
    totals->user_ns = work->user_ns;
    totals->system_ns = work->system_ns;
    totals->minor_faults = work->minor_faults;
    totals->major_faults = work->major_faults;
    totals->voluntary_switches = work->voluntary_switches;
    totals->involuntary_switches = work->involuntary_switches;
    totals->read_bytes = work->read_bytes;
    totals->written_bytes = work->written_bytes;
    int64_t throttled_ns = lw_os_quota_throttled_ns(&poller->quota);
    if (poller->throttled_before_ns >= 0 && throttled_ns >= poller->throttled_before_ns)
        totals->throttled_ns = throttled_ns - poller->throttled_before_ns;
}

/* The PSS lies between the private pages and the RSS. Where those agree, it costs nothing. */
static int64_t find_pss(struct cli_poller *poller, const struct cli_process_tree_scan *scan,
                        int64_t elapsed_ns)
{
    if (scan->rss - scan->least_pss <= scan->rss / PSS_TOLERANCE_DIVISOR)
        return scan->least_pss;
    bool is_known = scan->is_at_rest && !poller->pss_pace.unseen && poller->totals.pss_readings;
    if (is_known || !cli_pace_wants_pss(&poller->pss_pace, elapsed_ns, scan->rss, scan->grown))
        return 0;
    int64_t cpu_ns = lw_os_thread_cpu_ns();
    uint32_t flags = 0;
    int64_t pss = cli_process_tree_read_pss(&poller->tree, &flags);
    poller->totals.flags |= flags;
    if (flags & LW_COMMAND_PSS_ESTIMATED)
        lw_level_note_pss_estimate();
    cli_pace_took_pss(&poller->pss_pace, scan->rss, lw_os_thread_cpu_ns() - cpu_ns);
    return pss;
}

/* Readings can be seconds apart. Meanwhile the last one stands, within each scan's bounds. */
static void poll_pss(struct cli_poller *poller, const struct cli_process_tree_scan *scan,
                     int64_t elapsed_ns)
{
    struct lw_command_totals *totals = &poller->totals;
    int64_t pss = poller->options.skip_pss ? 0 : find_pss(poller, scan, elapsed_ns);
    totals->pss_readings += pss > 0;
    if (pss > totals->peak_pss)
        totals->peak_pss = pss;
    if (pss == 0) {
        pss = poller->pss.bytes < scan->rss ? poller->pss.bytes : scan->rss;
        pss = pss > scan->least_pss ? pss : scan->least_pss;
    }
    if (totals->pss_readings)
        extend(&poller->pss, poller->started_ns + elapsed_ns, pss, totals->peak_pss);
    else /* A late first reading says nothing of the time before it. */
        poller->pss.until_ns = poller->started_ns + elapsed_ns;
}

/* Returns the wait before the next. */
static int64_t poll_tree(struct cli_poller *poller)
{
    int64_t cpu_ns = lw_os_thread_cpu_ns();
    int64_t now_ns = lw_os_monotonic_ns();
    struct cli_process_tree_scan scan = scan_tree(poller);
    int64_t cost_ns = lw_os_thread_cpu_ns() - cpu_ns;
    int64_t blur_ns = lw_os_monotonic_ns() - now_ns;
    if (scan.running) { /* Otherwise the command has just ended, and its end is the reading. */
        poller->totals.readings++;
        note_work(poller, &scan.work, now_ns);
        struct cli_cpu_reading reading = {now_ns, blur_ns, cli_work_cpu_ns(&poller->work)};
        draw_cpu(poller, cli_pace_cpu_point(&poller->cpu_pace, reading));
        extend(&poller->rss, now_ns, scan.rss, 0);
        if (!poller->options.skip_members)
            cli_process_tree_find_libraries(&poller->tree, now_ns - poller->started_ns);
        poller->totals.flags |= poller->tree.libraries;
        poll_pss(poller, &scan, now_ns - poller->started_ns);
        cli_command_log_totals(poller->record, &poller->totals);
        poll_gpus(poller, false);
        cli_oom_watch_poll(&poller->oom, now_ns);
    }
    return cli_pace_scan_gap(poller->options.interval_ns, now_ns - poller->started_ns, cost_ns);
}

/* Phases may want readings between the scans. */
static void tick(void *context)
{
    struct cli_poller *poller = context;
    int64_t now_ns = lw_os_monotonic_ns();
    int64_t scan_gap_ns =
        poller->next_scan_ns > now_ns ? poller->next_scan_ns - now_ns : poll_tree(poller);
    int64_t phase_gap_ns = cli_process_tree_poll_phases(&poller->tree);
    bool scans_next = scan_gap_ns <= phase_gap_ns;
    poller->next_scan_ns = scans_next ? 0 : now_ns + scan_gap_ns;
    pthread_mutex_lock(&poller->mutex);
    lw_os_ticker_set_interval(poller->ticker, scans_next ? scan_gap_ns : phase_gap_ns);
    pthread_mutex_unlock(&poller->mutex);
}

void cli_poller_begin(struct cli_poller *poller, const char *title, int64_t head_start_ns)
{
    poller->record = cli_command_log_begin(poller->pid, title, lw_os_wall_ns() - head_start_ns);
    poller->started_ns = lw_os_monotonic_ns() - head_start_ns;
    poller->cpu_pace.drawn.at_ns = poller->cpu_pace.held.at_ns = poller->started_ns;
    poller->rss.until_ns = poller->pss.until_ns = poller->started_ns;
}

void cli_poller_start(struct cli_poller *poller)
{
    pthread_mutex_lock(&poller->mutex);
    poller->ticker =
        lw_os_ticker_start(cli_pace_scan_gap(poller->options.interval_ns, 0, 0), tick, poller);
    pthread_mutex_unlock(&poller->mutex);
}

static void add_reaped(struct cli_poller *poller, const struct cli_ending *ending)
{
    pthread_mutex_lock(&poller->mutex);
    cli_work_add(&poller->reaped, &ending->work);
    pthread_mutex_unlock(&poller->mutex);
    if (ending->peak_rss > poller->reaped_peak_rss)
        poller->reaped_peak_rss = ending->peak_rss;
}

void cli_poller_count_orphan(pid_t pid, const struct cli_ending *ending, void *context)
{
    struct cli_poller *poller = context;
    if (!cli_process_tree_forget_outsider(&poller->tree, pid))
        add_reaped(poller, ending);
}

static void stop_ticker(struct cli_poller *poller)
{
    if (poller->ticker)
        lw_os_ticker_stop(poller->ticker);
    poller->ticker = NULL;
}

/* Whether those left just exit, as the helpers of Python's multiprocessing do once their parent's
 * pipe closes. Then the figures miss no work. */
static bool were_only_helpers(struct cli_poller *poller, struct cli_process_tree_scan at_end)
{
    int64_t until_ns = lw_os_monotonic_ns() + HELPER_WALL_NS;
    for (int64_t now_ns; (now_ns = lw_os_monotonic_ns()) < until_ns;) {
        lw_os_sleep_until(now_ns + HELPER_POLL_NS);
        struct cli_process_tree_scan scan = cli_process_tree_scan(&poller->tree, &poller->reaped);
        if (cli_work_cpu_ns(&scan.work) - cli_work_cpu_ns(&at_end.work) > HELPER_CPU_NS)
            return false;
        if (!scan.running)
            return true;
    }
    return false;
}

/* Once every member has been waited for, the kernel's total is all that it will ever give.
 * Only a subreaper waits for them all, and a benchmark, which lists no members, is none. */
static uint32_t judge_work(const struct cli_poller *poller,
                           const struct cli_process_tree_scan *scan,
                           const struct cli_ending *ending)
{
    const struct cli_process_tree *tree = &poller->tree;
    bool has_waited_for_all = !tree->count && !poller->options.skip_members;
    if (tree->drops_work || (has_waited_for_all && scan->unclaimed_cpu_ns > CPU_ROUNDING_NS))
        return LW_COMMAND_WORK_DROPPED;
    return ending->had_no_child && tree->seen == 1 ? LW_COMMAND_ALONE : 0;
}

enum lw_oom cli_poller_finish(struct cli_poller *poller, const struct cli_ending *ending,
                              int64_t inherited_rss)
{
    stop_ticker(poller);
    add_reaped(poller, ending);
    struct cli_process_tree_scan scan = scan_tree(poller);
    note_work(poller, &scan.work, ending->monotonic_ns);
    struct cli_cpu_reading end = {ending->monotonic_ns, 0, cli_work_cpu_ns(&poller->work)};
    draw_cpu(poller, cli_pace_last_cpu_point(&poller->cpu_pace, end));

    struct lw_command_totals *totals = &poller->totals;
    if (poller->reaped_peak_rss > inherited_rss)
        totals->kernel_peak_rss = poller->reaped_peak_rss;
    totals->exit_status = ending->exit_status;
    totals->signal = ending->signal;
    totals->out_of_memory = cli_oom_watch_judge(&poller->oom, ending->monotonic_ns,
                                                ending->exit_status, ending->signal);
    totals->oom_kills = cli_oom_watch_kills(&poller->oom);
    totals->own_cpu_ns = ending->own_cpu_ns;
    totals->flags |= LW_COMMAND_ENDED | judge_work(poller, &scan, ending);
    cli_command_log_totals(poller->record, totals);
    poll_gpus(poller, true);
    if (scan.running && were_only_helpers(poller, scan)) {
        totals->running = 0;
        cli_command_log_totals(poller->record, totals);
    }
    return totals->out_of_memory;
}

void cli_poller_close(struct cli_poller *poller)
{
    stop_ticker(poller);
    lw_gpus_close(poller->gpus);
    cli_oom_watch_close(&poller->oom);
    cli_process_tree_close(&poller->tree);
    free(poller);
}
