/* What a reader should know besides the figures: what else differs, and what limits the verdict. */
#include "compare/making.h"

#include "render/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MATCHED = 1000, /* Settings and warnings are matched by a search. */
    LONGEST_LIST = 1000
};

static const char *const side_names[] = {"The base", "The new run"};

/* Several values of one key, such as a job's hosts, make a list. */
static void note_setting(struct cli_reader *reader, const char *key, const char *value)
{
    struct cli_comparison *comparison = reader->comparison;
    key = cli_keep(comparison, key);
    size_t at = 0;
    while (at < comparison->setting_count && comparison->settings[at].key != key)
        at++;
    if (!value || at == MOST_MATCHED)
        return;
    if (at == comparison->setting_count)
        ((struct cli_setting *)CLI_PUSH(comparison->settings, comparison->setting_count))->key =
            key;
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
    if (!isnan(value))
        note_setting(reader, key, lw_units_value(value).text);
}

static void read_process(struct cli_reader *reader, const json_t *process)
{
    note_setting(reader, "host", cli_read_text(reader, process, "host"));
    note_setting(reader, "clock", cli_read_text(reader, process, "clock"));
    const char *state = cli_read_text(reader, process, "state");
    double status = cli_read_number(reader, process, "exit_status");
    const char *side = side_names[reader->side];
    if (status > 0)
        cli_warn(reader->comparison, "incomplete",
                 "%s has a process that exited with status %.0f, so it may have done less work.",
                 side, status);
    else if (state && (strcmp(state, "killed") == 0 || strcmp(state, "running") == 0))
        cli_warn(reader->comparison, "incomplete",
                 "%s has a process that %s, so it may have done less work.", side,
                 *state == 'k' ? "was killed" : "is still running");
}

static void read_benchmark(struct cli_reader *reader, const json_t *benchmark)
{
    note_setting(reader, "host", cli_read_text(reader, benchmark, "host"));
    note_number(reader, "CPUs", cli_read_number(reader, benchmark, "cpus"));
    note_number(reader, "CPU quota", cli_read_number(reader, benchmark, "quota_cores"));
    note_number(reader, "--runs", cli_read_number(reader, benchmark, "fixed_runs"));
    note_number(reader, "--warmup", cli_read_number(reader, benchmark, "fixed_warmup"));
    const json_t *candidates = cli_read_objects(reader, benchmark, "candidates");
    if (!reader->names_candidates)
        note_setting(reader, "candidate",
                     cli_read_text(reader, json_array_get(candidates, 0), "name"));
}

/* A report that was saved with --depth or --min-share has fewer calls in its tree than by name. */
static void check_for_filter(struct cli_reader *reader)
{
    static const char *const keys[] = {"scopes", "flat"};
    double calls[2] = {0};
    for (size_t which = 0; which < 2; which++) {
        const json_t *list = cli_read_objects(reader, reader->report, keys[which]);
        for (size_t i = 0; i < json_array_size(list); i++)
            calls[which] += cli_read_number(reader, json_array_get(list, i), "count");
    }
    if (calls[0] < calls[1])
        cli_warn(reader->comparison, "filtered",
                 "%s was saved with a filter, so the scopes that it hides seem to be %s.",
                 side_names[reader->side], reader->side == CLI_BASE ? "added" : "removed");
}

static void read_fact(struct cli_reader *reader, const json_t *fact)
{
    const char *key = cli_read_name(reader, fact, "key");
    const char *candidate = cli_read_text(reader, fact, "candidate");
    char owned[LONGEST_LIST];
    if (candidate && reader->names_candidates) {
        snprintf(owned, sizeof owned, "%s: %s", candidate, key);
        key = owned;
    }
    note_setting(reader, key, cli_read_text(reader, fact, "value"));
}

static void read_gpu(struct cli_reader *reader, const json_t *gpu)
{
    note_setting(reader, "GPU", cli_read_text(reader, gpu, "name"));
}

static void read_phase(struct cli_reader *reader, const json_t *phase)
{
    if (json_is_true(json_object_get(phase, "failed")))
        cli_warn(reader->comparison, "incomplete", "%s failed in the phase \"%s\".",
                 side_names[reader->side], cli_read_name(reader, phase, "name"));
}

/* One that the base has too is given once. */
static void read_warning(struct cli_reader *reader, const json_t *warning)
{
    struct cli_comparison *comparison = reader->comparison;
    const char *code = cli_keep(comparison, cli_read_name(reader, warning, "code"));
    const char *message = cli_read_name(reader, warning, "message");
    static const char of_base[] = "The base: ";
    size_t count = comparison->warning_count, skip = strlen(of_base);
    for (size_t i = 0; reader->side == CLI_NEW && i < count && i < MOST_MATCHED; i++) {
        struct lw_warning *known = &comparison->warnings[i];
        if (known->code == code && strncmp(known->message, of_base, skip) == 0 &&
            strcmp(known->message + skip, message) == 0) {
            known->message = cli_keep(comparison, message);
            return;
        }
    }
    cli_warn(comparison, code, "%s: %s", side_names[reader->side], message);
}

void cli_read_context(struct cli_reader *reader)
{
    static const struct {
        const char *key;
        void (*read)(struct cli_reader *, const json_t *);
    } lists[] = {{"processes", read_process}, {"benchmarks", read_benchmark},
                 {"facts", read_fact},        {"gpus", read_gpu},
                 {"phases", read_phase},      {"warnings", read_warning}};
    for (size_t which = 0; which < sizeof lists / sizeof *lists; which++) {
        const json_t *list = cli_read_objects(reader, reader->report, lists[which].key);
        for (size_t i = 0; i < json_array_size(list); i++)
            lists[which].read(reader, json_array_get(list, i));
    }
    const json_t *first = json_array_get(json_object_get(reader->report, "processes"), 0);
    if (json_array_size(json_object_get(reader->report, "benchmarks")) == 0)
        note_setting(reader, "command", cli_read_text(reader, first, "command"));
    check_for_filter(reader);
}

static bool keep_differences(struct cli_comparison *comparison)
{
    static const char *const of_machine[] = {"host", "processor", "GPU", "CPUs"};
    bool machines_differ = false;
    size_t kept = 0;
    for (size_t i = 0; i < comparison->setting_count; i++) {
        struct cli_setting setting = comparison->settings[i];
        if (setting.values[CLI_BASE] == setting.values[CLI_NEW]) {
            *(struct cli_setting *)CLI_PUSH(comparison->shared, comparison->shared_count) = setting;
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

void cli_finish_context(struct cli_comparison *comparison)
{
    bool took_turns = comparison->tested > 0, scaled = false;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        took_turns &= row->untested || row->paired;
        scaled |= row->scaled;
    }
    size_t passed_on = comparison->warning_count;
    if (comparison->tested == 0 &&
        !(comparison->headline && comparison->headline->ends_differently))
        cli_warn(comparison, "no_evidence",
                 "A single run is no evidence. Use lapwing bench, or lapwing run with "
                 "--append to give each side 5 or more.");
    if (keep_differences(comparison))
        cli_warn(comparison, "drift",
                 "These runs were made on different machines, so they cannot rule out drift: a "
                 "change may be the machine's. Record both on one machine, taking turns.");
    else if (!took_turns)
        cli_warn(comparison, "drift",
                 "These runs were made at different times, so they cannot rule out drift, and the "
                 "intervals allow for some. To see small changes, record the two in turns, 5 times "
                 "or more, with --append on each.");
    if (scaled)
        cli_warn(comparison, "scaled",
                 "The numbers of runs differ, so each scope's time is taken per run, and shown for "
                 "as many runs as the base had.");
    move_to_front(comparison, passed_on);
}
