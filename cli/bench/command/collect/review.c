#include "cli/bench/command/collect/review.h"

#include "api/private.h"

#include <stdio.h>
#include <string.h>

#define ALIKE 0.95 /* As a share of the larger count of calls. */

enum {
    MESSAGE_BYTES = 2048,
    FEWEST_ALIKE = 4
};

static const char *const passed_on[] = {
    "bad_setting",   "bad_value",  "changing",     "clock_jump",  "clock_rate",      "long_name",
    "lost_phase",    "lost_scope", "merged_names", "missing_end", "mixed_stat",      "null_name",
    "range_overlap", "reentered",  "runs_dropped", "stray_end",   "stray_range_end", "too_deep"};

static const char *message_of(const struct lapwing_profile *profile, const char *code)
{
    for (size_t i = 0; i < profile->warning_count; i++)
        if (strcmp(profile->warnings[i].code, code) == 0)
            return profile->warnings[i].message;
    return NULL;
}

struct cli_finding cli_review_find(const struct lapwing_profile *profile, pid_t command)
{
    if (message_of(profile, "no_room"))
        return (struct cli_finding){CLI_FLAW_NO_ROOM, NULL};
    if (lw_profile_is_damaged(profile))
        return (struct cli_finding){CLI_FLAW_DAMAGE, NULL};
    for (size_t i = 0; i < profile->open_stack_count; i++) {
        const struct lw_open_stack *stack = &profile->open_stacks[i];
        const struct lw_process *process = &profile->processes[stack->process];
        if (process->state == LW_PROCESS_VANISHED && process->pid != command)
            return (struct cli_finding){CLI_FLAW_CUT_SHORT, profile->scopes[stack->scope].name};
    }
    for (size_t i = 0; i < profile->phase_count; i++)
        if (profile->phases[i].failed)
            return (struct cli_finding){CLI_FLAW_FAILED_PHASE, profile->phases[i].name};
    return (struct cli_finding){CLI_FLAW_NONE, NULL};
}

bool cli_review_ended_abruptly(const struct lapwing_profile *profile, pid_t command)
{
    for (size_t i = 0; i < profile->open_stack_count; i++)
        if (profile->processes[profile->open_stacks[i].process].state == LW_PROCESS_VANISHED)
            return true;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct lw_process *process = &profile->processes[i];
        if (process->pid != command &&
            (process->state == LW_PROCESS_VANISHED || process->state == LW_PROCESS_ENDED))
            return true;
    }
    return false;
}

bool cli_review_lacks_calls(struct cli_review *review, size_t candidate,
                            const struct lapwing_profile *profile, bool is_abrupt)
{
    double calls = 0;
    for (size_t i = 0; i < profile->scope_count; i++)
        calls += profile->scopes[i].calls.count;
    struct cli_call_range *others = review->calls[candidate], *abrupt = others + 1;
    struct cli_call_range *range = is_abrupt ? abrupt : others;
    range->least = range->runs++ ? fmin(range->least, calls) : calls;
    range->most = fmax(range->most, calls);
    return others->runs >= FEWEST_ALIKE && others->least >= ALIKE * others->most && abrupt->runs &&
           abrupt->least < ALIKE * others->least;
}

void cli_review_warn(struct cli_review *review, size_t candidate, const char *name,
                     struct cli_finding finding)
{
    static const struct {
        const char *cause, *remedy;
    } texts[] = {[CLI_FLAW_CUT_SHORT] = {"a process died inside the scope ",
                                         "Run the command under lapwing run to see how it ends."},
                 [CLI_FLAW_FAILED_PHASE] = {"a callback failed the phase ",
                                            "Run the command by itself to see why."},
                 [CLI_FLAW_NO_ROOM] = {"the recording was full and lost calls",
                                       "Make room in /dev/shm, or raise LAPWING_MEMORY_LIMIT."},
                 [CLI_FLAW_DAMAGE] = {"the recording could not be read whole",
                                      "Make room in /dev/shm, or raise ulimit -f."}};
    if (review->flaws[candidate] & 1U << finding.flaw)
        return;
    review->flaws[candidate] |= (uint8_t)(1U << finding.flaw);
    const char *quote = finding.name ? "\"" : "";
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "In a run of %.300s, %s%s%.300s%s. Nothing that such a run recorded is kept. %s", name,
             texts[finding.flaw].cause, quote, finding.name ? finding.name : "", quote,
             texts[finding.flaw].remedy);
    lapwing_private_warn("unclean_runs", message);
}

void cli_review_pass_on(struct cli_review *review, const char *name,
                        const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++) {
        const char *theirs = message_of(profile, passed_on[i]);
        if (!theirs || review->passed_on & 1U << i)
            continue;
        review->passed_on |= 1U << i;
        char message[MESSAGE_BYTES];
        snprintf(message, sizeof message, "In a run of %.300s: %.1500s", name, theirs);
        lapwing_private_warn(passed_on[i], message);
    }
}
