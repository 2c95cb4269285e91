#include "profile/profile.h"

#include "base/string_pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct lw_stat *lw_profile_find_stat(const struct lapwing_profile *profile, const char *set,
                                           const char *name)
{
    set = lw_strings_shown(profile->strings, set);
    name = lw_strings_shown(profile->strings, name);
    for (size_t i = 0; i < profile->stat_count; i++) {
        const struct lw_stat *stat = &profile->stats[i];
        if (strcmp(stat->set, set ? set : "") == 0 && (!name || strcmp(stat->name, name) == 0))
            return stat;
    }
    return NULL;
}

const struct lw_barrier *lw_profile_find_barrier(const struct lapwing_profile *profile,
                                                 const char *set, const char *name)
{
    set = lw_strings_shown(profile->strings, set);
    name = lw_strings_shown(profile->strings, name);
    for (size_t i = 0; i < profile->barrier_count; i++) {
        const struct lw_barrier *barrier = &profile->barriers[i];
        if (strcmp(barrier->set, set ? set : "") == 0 &&
            (!name || strcmp(barrier->name, name) == 0))
            return barrier;
    }
    return NULL;
}

const struct lw_trial *lw_profile_comparison(const struct lapwing_profile *profile)
{
    for (size_t i = profile->trial_count; i-- > 0;)
        if (profile->trials[i].candidate_count > 1)
            return &profile->trials[i];
    return NULL;
}

const char *lw_profile_rival(const struct lapwing_profile *profile, const char *name)
{
    for (size_t at = 0; at < profile->trial_count; at++) {
        const struct lw_trial *trial = &profile->trials[at];
        for (size_t i = 0; i < trial->candidate_count && trial->candidate_count > 1; i++)
            if (trial->candidates[i].label == name)
                return name;
    }
    return NULL;
}

const struct lw_trial *lw_profile_model_trial(const struct lapwing_profile *profile)
{
    for (size_t i = profile->trial_count; i-- > 0;)
        if (strcmp(profile->trials[i].kind, "models") == 0)
            return &profile->trials[i];
    return NULL;
}

const char *lw_profile_backend(const struct lapwing_profile *profile, const char *candidate)
{
    for (size_t i = 0; i < profile->fact_count; i++) {
        const struct lw_fact *fact = &profile->facts[i];
        if ((!candidate || !fact->candidate || fact->candidate == candidate) &&
            strcmp(fact->key, "backend") == 0)
            return fact->value;
    }
    return "";
}

bool lw_is_same_runtime(const char *backend, const char *other)
{
    size_t length = strcspn(backend, " ,");
    return length == strcspn(other, " ,") && memcmp(backend, other, length) == 0;
}

struct lw_repeat lw_phase_as_repeat(const struct lw_phase *phase)
{
    struct lw_repeat whole = {.started_ns = phase->started_ns,
                              .count = phase->runs,
                              .time_ns =
                                  isnan(phase->time.p50) ? phase->time.mean : phase->time.p50,
                              .cpu_ns = phase->cpu_cores.value * phase->time.total,
                              .peak_rss = phase->peak_rss.value,
                              .peak_pss = NAN,
                              .peak_gpu = phase->gpu.peak.value,
                              .calls = {(double)phase->runs, phase->time.total, .p99 = NAN}};
    if (phase->repeats.count)
        whole.calls = (struct lw_calls){.p99 = NAN};
    for (size_t i = 0; i < phase->repeats.count; i++) {
        whole.calls.count += phase->repeats.list[i].calls.count;
        whole.calls.total += phase->repeats.list[i].calls.total;
    }
    return whole;
}

bool lw_process_chose_status(const struct lw_process *process)
{
    return !process->is_command && process->state == LW_PROCESS_EXITED &&
           !process->wall_is_lower_bound;
}

/* A program may end its own workers with a signal, as a pool does. Nobody asks for a crash. */
bool lw_process_is_unclean(const struct lw_process *process)
{
    enum {
        TERMINATED = 15 /* SIGTERM, on every system that records a signal. */
    };
    if (process->state == LW_PROCESS_KILLED)
        return process->is_command || process->signal != TERMINATED;
    return (process->exit_status > 0 && !lw_process_chose_status(process)) ||
           process->state == LW_PROCESS_RUNNING || process->state == LW_PROCESS_VANISHED;
}

bool lw_warning_is_of_damage(const char *code)
{
    return strcmp(code, "damaged_file") == 0 || strcmp(code, "unreadable_file") == 0;
}

bool lw_profile_is_damaged(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->warning_count; i++) {
        if (lw_warning_is_of_damage(profile->warnings[i].code))
            return true;
    }
    return false;
}

bool lw_profile_has_warning(const struct lapwing_profile *profile, const char *code)
{
    for (size_t i = 0; i < profile->warning_count; i++)
        if (strcmp(profile->warnings[i].code, code) == 0)
            return true;
    return false;
}

bool lw_profile_was_off(const struct lapwing_profile *profile)
{
    return lw_profile_has_warning(profile, "recording_off");
}

static void free_series(struct lw_run_series *series)
{
    free(series->wall_ns);
    free(series->cpu_ns);
    free(series->peak_rss);
    free(series->statuses);
    free(series->blocks);
}

static void free_trials(struct lapwing_profile *profile)
{
    for (size_t at = 0; at < profile->trial_count; at++) {
        struct lw_trial *trial = &profile->trials[at];
        for (size_t i = 0; i < trial->candidate_count; i++) {
            free_series(&trial->candidates[i].warmup);
            free_series(&trial->candidates[i].runs);
            if (trial->candidates[i].tokens)
                lw_distribution_free(&trial->candidates[i].tokens->gaps);
            free(trial->candidates[i].tokens);
            free(trial->candidates[i].collected);
            free(trial->candidates[i].collected_store);
        }
        free(trial->candidates);
    }
    free(profile->trials);
}

static void free_models(struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->pass_count; i++)
        free(profile->passes[i].operators);
    free(profile->passes);
    free(profile->outputs);
    free(profile->predictions);
}

static void free_barriers(struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->barrier_count; i++) {
        free(profile->barriers[i].participants);
        free(profile->barriers[i].awaited);
    }
    free(profile->barriers);
}

bool lw_process_is_imported(const struct lw_process *process)
{
    return process->clock && strcmp(process->clock, "trace") == 0 && !process->is_command;
}

bool lw_profile_is_running(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->process_count; i++)
        if (profile->processes[i].state == LW_PROCESS_RUNNING)
            return true;
    return false;
}

bool lw_profile_is_imported(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->process_count; i++)
        if (!lw_process_is_imported(&profile->processes[i]))
            return false;
    return profile->process_count > 0;
}

struct lapwing_profile lw_profile_of_side(const struct lapwing_profile *profile, enum lw_side side)
{
    const struct lw_side_scopes *lists = &profile->sides.of[side];
    return (struct lapwing_profile){.scopes = lists->scopes,
                                    .scope_count = lists->scope_count,
                                    .flat = lists->flat,
                                    .flat_count = lists->flat_count,
                                    .trials = profile->trials,
                                    .trial_count = profile->trial_count,
                                    .work = profile->work,
                                    .work_count = profile->work_count,
                                    .strings = profile->strings};
}

void lw_side_take_lists(struct lw_side_scopes *side, const struct lapwing_profile *part)
{
    *side = (struct lw_side_scopes){part->scopes, part->flat, part->scope_count, part->flat_count,
                                    side->threads};
}

static void free_scopes(struct lw_scope *scopes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lw_distribution_free(&scopes[i].time.distribution);
    free(scopes);
}

static void free_stacks(struct lw_stacks *stacks)
{
    free(stacks->samplings);
    free(stacks->functions);
    free(stacks->frames);
    free(stacks->list);
    free(stacks->presents);
    free(stacks->threads);
    free(stacks->waits);
    free(stacks->scope_functions);
}

void lw_profile_drop_sides(struct lapwing_profile *profile)
{
    for (enum lw_side side = LW_MAIN; side < LW_SIDES; side++) {
        free_scopes(profile->sides.of[side].scopes, profile->sides.of[side].scope_count);
        free_scopes(profile->sides.of[side].flat, profile->sides.of[side].flat_count);
    }
    profile->sides = (struct lw_sides){0};
}

void lw_profile_free(struct lapwing_profile *profile)
{
    if (!profile)
        return;
    free_scopes(profile->scopes, profile->scope_count);
    free_scopes(profile->flat, profile->flat_count);
    lw_profile_drop_sides(profile);
    for (size_t i = 0; i < profile->stat_count; i++) {
        lw_distribution_free(&profile->stats[i].summary.distribution);
        free(profile->stats[i].threads);
    }
    for (size_t i = 0; i < profile->counter_count; i++)
        lw_distribution_free(&profile->counters[i].values.distribution);
    for (size_t i = 0; i < profile->phase_count; i++) {
        free(profile->phases[i].run_ns);
        free(profile->phases[i].stretches);
    }
    for (size_t i = 0; i < profile->series_count; i++)
        free(profile->series[i].points);
    for (size_t i = 0; i < profile->work_count; i++)
        lw_distribution_free(&profile->work[i].time.distribution);
    free_trials(profile);
    free_models(profile);
    free_barriers(profile);
    free(profile->series);
    free(profile->processes);
    free(profile->tree.members);
    free(profile->stats);
    free(profile->counters);
    free(profile->phases);
    free(profile->open_stacks);
    free(profile->gpus);
    free(profile->devices);
    free(profile->work);
    free_stacks(&profile->stacks);
    free(profile->facts);
    free(profile->warnings);
    free(profile->sources);
    free(profile->repeat_store);
    free(profile->ranks);
    free(profile->rank_store);
    if (profile->strings)
        lw_strings_free(profile->strings);
    free(profile->strings);
    free(profile);
}
