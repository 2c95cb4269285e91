/* Finds the runs that failed or were killed. Those have seldom done the same work. */
#include "compare/steps.h"

#include <stdlib.h>
#include <string.h>

#define REMEDY "Fix that, then record it again."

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
    return reader->is_left_out &&
           reader->is_left_out[repeat_at(reader->profile->repeats, started_ns)];
}

static void complain(struct cli_reader *reader, const char *fault, const char *remedy, bool spoils)
{
    struct cli_comparison *comparison = reader->comparison;
    comparison->sides[reader->side].is_spoiled |= spoils;
    const char *side = cli_side_name(reader);
    if (cli_rules_have_gate(comparison->rules))
        cli_obstruct(comparison, "failed_run",
                     cli_keep_formatted(comparison, "%s %s. %s", side, fault, remedy));
    else
        cli_warn(
            comparison, "incomplete",
            cli_keep_formatted(comparison, "%s %s, so it may have done less work.", side, fault));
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

/* If some repeats were clean, they alone give the figures. */
static void read_processes(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    struct cli_side *side = &reader->comparison->sides[reader->side];
    const struct lw_process *first = NULL;
    bool *is_unclean = cli_zeroed(profile->repeats.count, sizeof *is_unclean), are_placed = true;
    size_t unclean = 0, repeats = profile->repeats.count;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process *process = &profile->processes[i];
        bool has_ended_unseen = process->state == LW_PROCESS_ENDED;
        side->may_have_crashed |= has_ended_unseen;
        /* Only one that skipped them has a status from the launcher. */
        side->skips_exit_handlers |=
            has_ended_unseen || (!process->is_command && process->exit_status >= 0);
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
    side->may_have_crashed |= candidate->abrupt_runs > 0;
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

/* Workers often end by _exit, which looks like a crash. It is suspect only if the base's did not.
 */
static void check_abrupt_ends(struct cli_reader *reader)
{
    struct cli_side *sides = reader->comparison->sides;
    if (reader->side == CLI_NEW && sides[CLI_NEW].may_have_crashed &&
        !sides[CLI_BASE].skips_exit_handlers)
        complain(reader, "has a process that crashed or called _exit, which none of the base's did",
                 "Fix the crash, or end it with exit().",
                 cli_rules_have_gate(reader->comparison->rules));
    sides[CLI_NEW].may_have_crashed = false;
}

void cli_read_endings(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    if (reader->comparison->is_running)
        return;
    bool is_launched = false; /* Then its processes are Lapwing's own. */
    for (size_t i = 0; i < profile->trial_count; i++) {
        read_trial(reader, &profile->trials[i]);
        is_launched |= strcmp(profile->trials[i].kind, "callbacks") != 0;
    }
    if (!is_launched)
        read_processes(reader);
    check_abrupt_ends(reader);
    for (size_t i = 0; i < profile->phase_count; i++)
        if (profile->phases[i].failed)
            complain(reader,
                     cli_keep_formatted(reader->comparison, "failed in the phase \"%s\"",
                                        profile->phases[i].name),
                     REMEDY, true);
}
