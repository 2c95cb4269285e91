/* Finds the runs that failed or were killed. Those have seldom done the same work. */
#include "cli/compare/steps.h"

#include <stdlib.h>
#include <string.h>

#define REMEDY "Fix that, then record it again."

enum {
    STATUS_OF_SIGTERM = 143 /* What a worker that handles it usually exits with. */
};

/* The last repeat that had started by then. */
static size_t repeat_at(struct lw_repeats repeats, double started_ns)
{
    size_t low = 0, high = repeats.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(repeats.list[middle].started_ns <= started_ns ? &low : &high) = middle;
    }
    return low;
}

bool cli_is_left_out(const struct cli_reader *reader, double started_ns)
{
    return (reader->since_ns > 0 && started_ns < reader->since_ns) ||
           (reader->is_left_out &&
            reader->is_left_out[repeat_at(reader->profile->repeats, started_ns)]);
}

static void complain_of(struct cli_comparison *comparison, const char *side, const char *fault,
                        const char *remedy)
{
    if (cli_rules_have_gate(comparison->rules))
        cli_obstruct(comparison, "failed_run",
                     cli_keep_formatted(comparison, "%s %s. %s", side, fault, remedy));
    else
        cli_warn(
            comparison, "incomplete",
            cli_keep_formatted(comparison, "%s %s, so it may have done less work.", side, fault));
}

static void complain(struct cli_reader *reader, const char *fault, const char *remedy, bool spoils)
{
    reader->comparison->sides[reader->side].is_spoiled |= spoils;
    complain_of(reader->comparison, cli_side_name(reader), fault, remedy);
}

static const char *ending_of(struct cli_comparison *comparison, const struct lw_process *process)
{
    if (process->state == LW_PROCESS_RUNNING)
        return "is still running";
    if (process->exit_status > 0)
        return cli_keep_formatted(comparison, "exited with status %d", process->exit_status);
    if (process->signal > 0)
        return cli_keep_formatted(comparison, "was killed by signal %d", process->signal);
    return "was killed";
}

static void note_status(struct cli_reader *reader, int status)
{
    struct cli_side *side = &reader->comparison->sides[reader->side];
    side->hides_statuses |= status < 0;
    if (status > 0 && status <= UINT8_MAX && status != STATUS_OF_SIGTERM)
        side->exited_with[status] = cli_side_name(reader);
}

/* If some repeats were clean, they alone give the figures. */
static void read_processes(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    struct cli_side *side = &reader->comparison->sides[reader->side];
    const struct lw_process *first = NULL;
    bool *is_unclean = memory_zeroed(profile->repeats.count, sizeof *is_unclean), are_placed = true;
    size_t unclean = 0, repeats = profile->repeats.count;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process *process = &profile->processes[i];
        bool has_ended_unseen = process->state == LW_PROCESS_ENDED;
        if (has_ended_unseen)
            side->may_have_crashed = cli_side_name(reader);
        side->skips_exit_handlers |=
            has_ended_unseen || (process->wall_is_lower_bound && process->exit_status >= 0);
        if (lw_process_chose_status(process))
            note_status(reader, process->exit_status);
        if (!lw_process_is_unclean(process))
            continue;
        first = first ? first : process;
        are_placed &= !isnan(process->started_ns);
        bool *known = &is_unclean[repeat_at(profile->repeats, process->started_ns)];
        unclean += !*known;
        *known = true;
    }
    bool has_clean = are_placed && unclean < repeats;
    if (first && has_clean)
        reader->is_left_out = is_unclean;
    else
        free(is_unclean);
    if (!first)
        return;
    const char *ending = ending_of(reader->comparison, first);
    complain(reader,
             are_placed && repeats > 1
                 ? cli_keep_formatted(reader->comparison,
                                      "failed in %zu of %zu runs, first with a process that %s",
                                      unclean, repeats, ending)
                 : cli_keep_formatted(reader->comparison, "has a process that %s", ending),
             first->state == LW_PROCESS_RUNNING ? "Wait for it to end." : REMEDY, !has_clean);
}

static void read_candidate(struct cli_reader *reader, const struct lw_candidate *candidate)
{
    struct cli_comparison *comparison = reader->comparison;
    struct cli_side *side = &comparison->sides[reader->side];
    side->skips_exit_handlers |= candidate->abrupt_runs > 0;
    if (candidate->abrupt_runs)
        side->may_have_crashed = cli_side_name(reader);
    side->has_short_run |= candidate->abrupt_runs_lack_calls;
    for (int status = 0; status <= UINT8_MAX; status++)
        if (candidate->worker_statuses[status])
            note_status(reader, status);
    if (candidate->failed_runs && cli_rules_have_gate(comparison->rules))
        complain(reader,
                 cli_keep_formatted(comparison, "failed in %zu of %zu runs, first with status %d",
                                    candidate->failed_runs, candidate->runs.count,
                                    candidate->failure_status),
                 "A gate passes only commands that exit with 0.", true);
    if (candidate->unclean_runs)
        complain(reader,
                 cli_keep_formatted(comparison,
                                    "was cut short or not wholly recorded in %zu of %zu runs",
                                    candidate->unclean_runs, candidate->runs.count),
                 "The notes have the cause.", true);
}

/* The rounds that finished are clean, however it ended. */
static void read_trial(struct cli_reader *reader, const struct lw_trial *trial)
{
    struct cli_comparison *comparison = reader->comparison;
    const char *label = reader->labels[reader->side];
    for (size_t i = 0; i < trial->candidate_count; i++)
        if (!label || trial->candidates[i].label == label)
            read_candidate(reader, &trial->candidates[i]);
    if (trial->is_complete || !cli_rules_have_gate(comparison->rules))
        return;
    const char *how = strcmp(trial->stop, "failed") == 0    ? "stopped at a run that failed"
                      : strcmp(trial->stop, "running") == 0 ? "is still running"
                                                            : "was ended early";
    cli_obstruct(comparison, "failed_run",
                 cli_keep_formatted(comparison, "The benchmark in %s %s. Run it to its end.",
                                    comparison->sides[reader->side].path, how));
}

void cli_read_endings(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    if (reader->comparison->is_running)
        return;
    bool is_launched = false; /* Then its processes are Lapwing's own. */
    for (size_t i = 0; i < profile->trial_count; i++) {
        if (!reader->comparison->is_of_one_benchmark || cli_is_judged(profile, &profile->trials[i]))
            read_trial(reader, &profile->trials[i]);
        is_launched |= strcmp(profile->trials[i].kind, "callbacks") != 0;
    }
    if (!is_launched)
        read_processes(reader);
    /* It is usual to trace only some ranks. */
    if (cli_rules_have_gate(reader->comparison->rules) &&
        !reader->comparison->sides[reader->side].is_trace &&
        lw_profile_has_warning(profile, "missing_ranks"))
        complain(reader, "lacks some of its job's ranks",
                 "Copy every rank's files into its folder.", true);
    for (size_t i = 0; i < profile->phase_count; i++)
        if (profile->phases[i].failed)
            complain(reader,
                     cli_keep_formatted(reader->comparison, "failed in the phase \"%s\"",
                                        profile->phases[i].name),
                     REMEDY, true);
}

/* A scope's name that the new side called less often, or for no time; or null. Paths are added up,
 * since work that moves to a worker gets new ones. */
static const char *find_lost_work(const struct cli_comparison *comparison)
{
    struct lw_calls(*sums)[CLI_SIDES] = memory_zeroed(comparison->strings.count, sizeof *sums);
    const struct cli_row *rows = comparison->rows, *end = rows + comparison->row_count;
    double whole_ns = 0;
    for (const struct cli_row *row = rows; row < end; row++) {
        for (int side = 0; side < CLI_SIDES && row->kind == CLI_ROW_SCOPE; side++) {
            struct lw_calls calls = cli_mean_calls(&row->sides[side]);
            lw_calls_add(&sums[lw_strings_id(row->name)][side], &calls);
            whole_ns += side == CLI_BASE ? calls.self : 0;
        }
    }
    const char *lost = NULL;
    for (const struct cli_row *row = rows; row < end && !lost; row++) {
        const struct lw_calls *sum = sums[lw_strings_id(row->name)];
        if (sum[CLI_BASE].self > CLI_LEAST_TESTED_SHARE * whole_ns &&
            (sum[CLI_NEW].count < CLI_FEWER_CALLS * sum[CLI_BASE].count ||
             sum[CLI_NEW].self < CLI_LEAST_TESTED_SHARE * sum[CLI_BASE].self))
            lost = row->name;
    }
    free(sums);
    return lost;
}

/* Workers often end by _exit, which looks like a crash. It is suspect only if the base's did not,
 * and work is missing. */
static void check_abrupt_ends(struct cli_comparison *comparison)
{
    struct cli_side *new = &comparison->sides[CLI_NEW];
    if (!new->may_have_crashed || comparison->sides[CLI_BASE].skips_exit_handlers)
        return;
    const char *lost = find_lost_work(comparison),
               *fault = "has a process that crashed or called _exit";
    if (!lost && !new->has_short_run) {
        cli_warn(comparison, "abrupt_end",
                 cli_keep_formatted(comparison,
                                    "%s %s, and the base has none. No call is missing. Unless that "
                                    "is by design, have its parent check its status.",
                                    new->may_have_crashed, fault));
        return;
    }
    new->is_spoiled |= cli_rules_have_gate(comparison->rules);
    complain_of(
        comparison, new->may_have_crashed,
        lost ? cli_keep_formatted(comparison, "%s, and lacks calls of \"%.80s\"", fault, lost)
             : cli_keep_formatted(comparison, "%s, in a run that lacks calls", fault),
        REMEDY);
}

/* A status that both sides have is taken for the program's way, and any other for a failure. */
static void check_statuses(struct cli_comparison *comparison, int which)
{
    struct cli_side *side = &comparison->sides[which], *other = &comparison->sides[!which];
    for (int status = 0; status <= UINT8_MAX && !other->hides_statuses; status++) {
        if (!side->exited_with[status] || other->exited_with[status])
            continue;
        side->is_spoiled = true;
        complain_of(comparison, side->exited_with[status],
                    cli_keep_formatted(
                        comparison,
                        "has a process that exited with status %d, as none on the other side did",
                        status),
                    REMEDY);
    }
}

void cli_compare_endings(struct cli_comparison *comparison)
{
    for (int side = 0; side < CLI_SIDES; side++)
        check_statuses(comparison, side);
    check_abrupt_ends(comparison);
}
