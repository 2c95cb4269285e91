/* What a reader should know besides the figures: what else differs, and what limits the verdict. */
#include "cli/compare/steps.h"
#include "cli/compare/words.h"

#include "render/document/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MATCHED = 1000, /* Settings and warnings are matched by a search. */
    LONGEST_LIST = 1000
};

const char *cli_side_name(const struct cli_reader *reader)
{
    const char *label = reader->labels[reader->side];
    if (label)
        return cli_keep_formatted(reader->comparison, "\"%s\"", cli_label_of_text(label).text);
    return reader->side == CLI_BASE ? "The base" : "The new side";
}

/* Several values of one key, such as a job's hosts, make a list. */
static void note_setting(struct cli_reader *reader, const char *key, const char *value)
{
    struct cli_comparison *comparison = reader->comparison;
    key = cli_keep(comparison, key);
    size_t at = 0;
    while (at < comparison->setting_count && comparison->settings[at].key != key)
        at++;
    if (!value || !*value || at == MOST_MATCHED)
        return;
    if (at == comparison->setting_count)
        MEMORY_PUSH(comparison->settings, comparison->setting_count)->key = key;
    const char **known = &comparison->settings[at].values[reader->side];
    char list[LONGEST_LIST];
    if (!*known)
        *known = cli_keep(comparison, value);
    else if (!strstr(*known, value) &&
             snprintf(list, sizeof list, "%s, %s", *known, value) < LONGEST_LIST)
        *known = cli_keep(comparison, list);
}

static void note_number(struct cli_reader *reader, const char *key, double value)
{
    if (isfinite(value))
        note_setting(reader, key, lw_units_value(value).text);
}

static void read_trial(struct cli_reader *reader, const struct lw_trial *trial)
{
    note_setting(reader, "host", trial->host);
    note_number(reader, "CPUs", trial->cpus.value);
    note_number(reader, "CPU quota", trial->quota.value);
    note_number(reader, "--runs", trial->fixed_runs ? (double)trial->fixed_runs : NAN);
    note_number(reader, "--warmup", trial->fixed_warmup >= 0 ? (double)trial->fixed_warmup : NAN);
    if (!reader->names_candidates && !reader->comparison->is_of_one_benchmark &&
        trial->candidate_count)
        note_setting(reader, "candidate", trial->candidates->name);
}

static void read_fact(struct cli_reader *reader, const struct lw_fact *fact)
{
    const char *label = reader->labels[reader->side];
    if (label && fact->candidate && fact->candidate != label)
        return;
    const char *owner = reader->names_candidates || label ? fact->candidate : NULL;
    owner = label && owner ? reader->owner : owner;
    note_setting(reader,
                 owner ? cli_keep_formatted(reader->comparison, "%s: %s", owner, fact->key)
                       : fact->key,
                 fact->value);
}

/* One that the base has too is given once. */
static void read_warning(struct cli_reader *reader, const struct lw_warning *warning)
{
    struct cli_comparison *comparison = reader->comparison;
    const char *code = cli_keep(comparison, warning->code);
    const char *plain = cli_keep(comparison, warning->message);
    const char *of_base = cli_keep_formatted(comparison, "The base: %s", plain);
    for (size_t i = 0; reader->side == CLI_NEW && i < comparison->warning_count && i < MOST_MATCHED;
         i++) {
        if (comparison->warnings[i].message == of_base) {
            comparison->warnings[i].message = plain;
            return;
        }
    }
    cli_warn(comparison, code,
             comparison->is_of_one_benchmark
                 ? plain
                 : cli_keep_formatted(comparison, "%s: %s", cli_side_name(reader), plain));
}

void cli_read_context(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    const struct cli_side *side = &reader->comparison->sides[reader->side];
    for (size_t i = 0; i < profile->process_count; i++) {
        note_setting(reader, "host", profile->processes[i].host);
        note_setting(reader, "clock", profile->processes[i].clock);
    }
    for (size_t i = 0; i < profile->trial_count; i++)
        read_trial(reader, &profile->trials[i]);
    for (size_t i = 0; i < profile->fact_count; i++)
        read_fact(reader, &profile->facts[i]);
    for (size_t i = 0; i < profile->gpu_count; i++)
        note_setting(reader, "GPU", profile->gpus[i].name);
    for (size_t i = 0; i < profile->device_count; i++)
        note_setting(reader, "GPU", profile->devices[i].name);
    for (size_t i = 0; i < profile->warning_count; i++)
        if (!side->is_trace || strcmp(profile->warnings[i].code, "missing_ranks") != 0)
            read_warning(reader, &profile->warnings[i]);
    if (side->is_trace && profile->rank_count > 0)
        note_number(reader, "ranks traced", (double)profile->rank_count);
    /* A trace that names no command has its file's name in its place. */
    if (profile->trial_count == 0 && profile->process_count > 0 &&
        !(side->is_trace && strcmp(basename(side->path), profile->processes->command) == 0))
        note_setting(reader, "command", profile->processes->command);
}

static bool keep_differences(struct cli_comparison *comparison)
{
    static const char *const of_machine[] = {"host", "processor", "GPU", "CPUs"};
    bool machines_differ = false;
    size_t kept = 0;
    for (size_t i = 0; i < comparison->setting_count; i++) {
        struct cli_difference setting = comparison->settings[i];
        if (setting.values[CLI_BASE] == setting.values[CLI_NEW]) {
            *MEMORY_PUSH(comparison->shared, comparison->shared_count) = setting;
            continue;
        }
        comparison->settings[kept++] = setting;
        for (size_t key = 0; key < sizeof of_machine / sizeof *of_machine; key++)
            machines_differ |= setting.values[CLI_BASE] && setting.values[CLI_NEW] &&
                               strcmp(setting.key, of_machine[key]) == 0;
    }
    comparison->setting_count = kept;
    return machines_differ;
}

/* The comparison's own warnings go before those that it passes on. */
static void move_to_front(struct cli_comparison *comparison, size_t from)
{
    for (size_t i = from; i < comparison->warning_count; i++) {
        struct lw_warning warning = comparison->warnings[i];
        struct lw_warning *place = &comparison->warnings[i - from];
        memmove(place + 1, place, from * sizeof *place);
        *place = warning;
    }
}

static void warn(struct cli_comparison *comparison, const char *code, const char *message)
{
    cli_warn(comparison, code, cli_keep(comparison, message));
}

/* Traces cannot take turns, and runs cannot be appended to one. */
static void advise_on_traces(struct cli_comparison *comparison, bool lacks_evidence,
                             bool machines_differ)
{
    if (lacks_evidence)
        warn(comparison, "no_evidence",
             "Nothing could be tested. A trace is one run, so only what ran 5 or more times in it "
             "can be.");
    if (machines_differ)
        warn(comparison, "drift",
             "These traces were made on different machines, so a change may be the machine's. "
             "Trace both on one.");
    else if (!lacks_evidence)
        warn(comparison, "drift",
             "A trace is one run, so the intervals allow for drift, and a small change cannot be "
             "proved. Trace both again to see whether one holds.");
    if (cli_ranks_differ(comparison))
        warn(comparison, "ranks_differ",
             cli_keep_formatted(comparison,
                                "The sides hold different numbers of ranks, %zu and %zu. So the "
                                "GPU busy time is the mean GPU's, and kernels and scopes are shown "
                                "for as many ranks as the base had. Ranks may do different work, "
                                "so import the same ones on both sides if you can.",
                                comparison->sides[CLI_BASE].rank_count,
                                comparison->sides[CLI_NEW].rank_count));
    if (comparison->work_ratio != 1)
        warn(comparison, "scaled",
             cli_keep_formatted(
                 comparison,
                 "The new side holds %.4g times as many steps as the base, so the times of its "
                 "GPUs, kernels and scopes are shown for as many as the base had.",
                 comparison->work_ratio));
}

void cli_finish_context(struct cli_comparison *comparison)
{
    bool took_turns = true, scaled = false, has_test = false, has_failure = false;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        has_test |= !row->untested;
        has_failure |= row->untested && !row->untested->remedy;
        took_turns &= row->untested || row->paired || row->kind == CLI_ROW_P99;
        scaled |= row->scaled;
    }
    size_t passed_on = comparison->warning_count;
    bool lacks_evidence = !has_test && !has_failure && comparison->outcome == CLI_NO_GATE;
    bool machines_differ = keep_differences(comparison);
    if (cli_is_of_traces(comparison)) {
        advise_on_traces(comparison, lacks_evidence, machines_differ);
        move_to_front(comparison, passed_on);
        return;
    }
    if (lacks_evidence)
        warn(comparison, "no_evidence",
             comparison->functions.were_tested
                 ? "A single run does not show how runs differ, so a function's verdict assumes "
                   "some drift. Use lapwing run with --append to give each side 5 or more."
                 : "A single run is no evidence. Use lapwing bench, or lapwing run with --append "
                   "to give "
                   "each side 5 or more.");
    if (machines_differ)
        warn(comparison, "drift",
             "These runs were made on different machines, so they cannot rule out drift: a change "
             "may be the machine's. Record both on one machine, taking turns.");
    else if (!took_turns && !comparison->is_of_one_benchmark)
        warn(
            comparison, "drift",
            "These runs were made at different times, so they cannot rule out drift, and the "
            "intervals allow for some. To see small changes, give both commands to lapwing bench.");
    if (scaled)
        warn(comparison, "scaled",
             "The numbers of runs differ, so each scope's time is taken per run, and shown for as "
             "many runs as the base had.");
    move_to_front(comparison, passed_on);
}
