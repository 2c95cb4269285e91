#include "cli/bench/command/collect/collector.h"

#include "cli/launch/nvtx.h"
#include "profile/load.h"

#include "api/private.h"
#include "record/enclosing.h"
#include "record/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ROUNDS_ALWAYS_KEPT = 30,
    UNTHINNED_BYTES = 8 << 20,
    HALVINGS_IN_AS_MUCH = 8, /* After those, each eighth as many bytes halves the rounds kept. */
    LONGEST_STRIDE = 1 << 30
};

static char **copy_environment(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    return copy && count ? memcpy(copy, environ, count * sizeof *copy) : copy;
}

int cli_collector_open(struct cli_collector *collector, const struct cli_bench *bench,
                       const char *recording)
{
    /* A step would leave a file for each run, and a command would erase its own peak. */
    unsetenv("LAPWING_OUTPUT");
    unsetenv("LAPWING_RESET_PEAK");
    lw_settings_read();
    *collector = (struct cli_collector){.bench = bench,
                                        .step_environment = copy_environment(),
                                        .rows.candidate_count = bench->candidate_count,
                                        .is_on = lw_settings.enable,
                                        .stride = 1};
    if (!collector->step_environment)
        return ENOMEM;
    if (!collector->is_on)
        return 0;
    /* A `lapwing run` around us would get a link to every run's files, and none would last. */
    for (size_t i = 0; i < LW_ENCLOSING_RUNS; i++)
        unsetenv(lw_enclosing_settings[i]);
    if (bench->collects_nvtx)
        cli_nvtx_name_module();
    return cli_scratch_open(&collector->scratch, recording);
}

static size_t unthinned_bytes(const struct cli_collected_log *log)
{
    return log->room / 2 < UNTHINNED_BYTES ? log->room / 2 : UNTHINNED_BYTES;
}

/* Its record follows the trial's, which exists only once the runs begin. */
static void open_log(struct cli_collector *collector)
{
    collector->is_full =
        !cli_collected_log_open(&collector->log, collector->bench->candidate_count);
    collector->thins_from = unthinned_bytes(&collector->log);
    if (collector->bench->collects_nvtx)
        cli_nvtx_inject();
}

void cli_collector_before_run(struct cli_collector *collector)
{
    if (!collector->is_on)
        return;
    if (!collector->log.room)
        open_log(collector);
    cli_scratch_advance(&collector->scratch);
    collector->started_wall_ns = lw_os_wall_ns();
}

/* The answer is the same for all the runs of a round. */
static bool keeps_round(struct cli_collector *collector, uint64_t round)
{
    bool is_new = round == collector->rounds_begun;
    collector->rounds_begun = round + 1;
    if (round < ROUNDS_ALWAYS_KEPT)
        return true;
    if (is_new && collector->log.used >= collector->thins_from &&
        collector->stride < LONGEST_STRIDE) {
        collector->stride *= 2;
        collector->thins_from =
            collector->log.used + unthinned_bytes(&collector->log) / HALVINGS_IN_AS_MUCH;
    }
    return round % collector->stride == 0 && round <= UINT32_MAX;
}

static struct lw_collected_entry entry_of(const struct cli_item *item)
{
    const struct lw_repeat *figures = &item->figures;
    const struct lw_calls *calls = &figures->calls;
    if (item->kind == LW_COLLECTED_PHASE)
        return (struct lw_collected_entry){item->row, 0, calls->count, calls->total,
                                           .phase = {(double)figures->count, figures->time_ns,
                                                     figures->cpu_ns, figures->peak_rss,
                                                     figures->peak_gpu}};
    return (struct lw_collected_entry){
        item->row, (uint32_t)fmin(calls->warm_count, UINT32_MAX), calls->count, calls->total,
        .calls = {calls->self, calls->first_count, calls->first_total, calls->first_self,
                  calls->p99}};
}

static bool write_run(struct cli_collector *collector, const struct lw_trial_turn *turn,
                      const struct cli_reading *reading)
{
    struct lw_collected_entry *entries = calloc(2 * collector->rows.count + 1, sizeof *entries);
    if (!entries)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < reading->count; i++) {
        const struct cli_item *item = &reading->items[i];
        const struct lw_calls *calls = &item->figures.calls;
        if (item->row == LW_NO_INDEX)
            continue;
        entries[count++] = entry_of(item);
        if (calls->warm_total != 0)
            entries[count++] = (struct lw_collected_entry){
                .row = LW_WARMUP_PART, .total = calls->warm_total, .calls.self = calls->warm_self};
    }
    struct lw_collected_run_record head = {(uint32_t)turn->candidate, (uint32_t)turn->index,
                                           collector->started_wall_ns};
    bool is_written = !count || cli_collected_log_run(&collector->log, &head, entries, count);
    free(entries);
    return is_written;
}

static void warn_of_left_out(struct cli_collector *collector)
{
    const bool *left_out = collector->rows.left_out;
    bool others = false;
    for (enum lw_collected_kind kind = 0; kind < LW_COLLECTED_KINDS; kind++)
        others |= kind != LW_COLLECTED_SCOPE && left_out[kind];
    if (left_out[LW_COLLECTED_SCOPE] && !collector->warned_of_scopes)
        lapwing_private_warn("scopes_folded",
                             "The commands have more scope paths than a benchmark keeps, so each "
                             "cheap one counts in its caller's self time. Use fewer distinct "
                             "names, or lapwing run to see them all.");
    if (others && !collector->warned_of_others)
        lapwing_private_warn("rows_left_out",
                             "The commands have more phases, stats or counters than a benchmark "
                             "keeps, so the least used are left out. Use fewer distinct names, or "
                             "lapwing run to see them all.");
    collector->warned_of_scopes = left_out[LW_COLLECTED_SCOPE];
    collector->warned_of_others = others;
}

static void stop_for_room(struct cli_collector *collector, const struct lw_trial_turn *turn)
{
    uint64_t round = turn->warmup ? 0 : turn->index;
    collector->is_full = true;
    cli_collected_log_full(&collector->log, round);
    char message[300];
    snprintf(message, sizeof message,
             "There was no room for the commands' scopes, phases and stats after %" PRIu64
             " round%s; the runs' own times go on. Use fewer candidates or names, or raise a low "
             "LAPWING_MEMORY_LIMIT.",
             round, round == 1 ? "" : "s");
    lapwing_private_warn("collection_full", message);
}

/* A warm-up's figures only earn their rows, so that the timed runs all have the same. */
static void keep(struct cli_collector *collector, const struct lw_trial_turn *turn,
                 const struct lapwing_profile *profile, double wall_ns)
{
    struct cli_reading reading;
    if (!cli_reading_fill(&reading, profile) ||
        !cli_rows_assign(&collector->rows, &collector->log, &reading, turn->candidate, wall_ns) ||
        (!turn->warmup && !write_run(collector, turn, &reading)))
        stop_for_room(collector, turn);
    warn_of_left_out(collector);
    cli_reading_free(&reading);
}

static void note_endings(struct cli_collector *collector, size_t candidate,
                         const struct lapwing_profile *profile, pid_t command)
{
    struct cli_collected_log *log = &collector->log;
    bool is_abrupt = cli_review_ended_abruptly(profile, command);
    if (is_abrupt)
        cli_collected_log_abrupt(log, candidate);
    cli_collected_log_lack(
        log, candidate, cli_review_lacks_calls(&collector->review, candidate, profile, is_abrupt));
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process *process = &profile->processes[i];
        if (process->pid != command && process->exit_status > 0)
            cli_collected_log_status(log, candidate, (uint8_t)process->exit_status);
    }
}

static void read_run(struct cli_collector *collector, const struct lw_trial_turn *turn,
                     const struct cli_run_result *result, bool is_kept)
{
    struct lapwing_profile *profile = NULL;
    struct lw_load_error error;
    int status = lw_profile_load_chosen(
        cli_scratch_of_run(&collector->scratch),
        (struct lw_load_choice){.without_scope_stats = true, .without_flat_list = true}, &profile,
        &error);
    if (status == LAPWING_ERROR_NOT_FOUND)
        return;
    const char *name = collector->bench->candidates[turn->candidate].name;
    struct cli_finding finding = status ? (struct cli_finding){CLI_FLAW_DAMAGE, NULL}
                                        : cli_review_find(profile, result->pid);
    if (!finding.flaw && is_kept)
        keep(collector, turn, profile, (double)result->wall_ns);
    if (!finding.flaw && !turn->warmup) {
        note_endings(collector, turn->candidate, profile, result->pid);
        cli_review_pass_on(&collector->review, name, profile);
    } else if (!turn->warmup) {
        cli_collected_log_unclean(&collector->log, turn->candidate);
        cli_review_warn(&collector->review, turn->candidate, name, finding);
    }
    lw_profile_free(profile);
}

void cli_collector_after_run(struct cli_collector *collector, const struct lw_trial_turn *turn,
                             const struct cli_run_result *result)
{
    if (!collector->is_on)
        return;
    bool is_kept = !collector->is_full && (turn->warmup || keeps_round(collector, turn->index));
    if (!cli_scratch_is_used(&collector->scratch))
        return;
    /* A run that is not kept may still have failed. */
    if (collector->log.record)
        read_run(collector, turn, result, is_kept);
    cli_scratch_empty(&collector->scratch);
}

void cli_collector_close(struct cli_collector *collector)
{
    cli_scratch_remove(collector->scratch.root);
    collector->scratch.root[0] = '\0';
    cli_rows_free(&collector->rows);
    free(collector->step_environment);
}
