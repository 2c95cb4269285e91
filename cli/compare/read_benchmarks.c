/* Reads benchmarks into one side of the rows: the timed runs, and what commands recorded in them.
 */
#include "cli/compare/steps.h"

#include "format/trial.h"

#include <stdlib.h>
#include <string.h>

/* Rounds are told apart, and paired, by a made-up start that a double can still hold. */
#define ROUND_NS 1024.0

/* One candidate in one trial. */
struct entry {
    struct cli_reader *reader;
    const struct lw_trial *trial;
    const struct lw_candidate *candidate;
    const struct lw_candidate *partner; /* Within one benchmark, the other side; else itself. */
    const char *owner;                  /* The `candidate` of its rows. */
    size_t rounds;
};

static bool is_of_kind(const struct lw_trial *trial, const char *kind)
{
    return strcmp(trial->kind, kind) == 0;
}

static double start_of(const struct entry *entry, size_t round)
{
    return fmax(entry->trial->started_ns, 0) + (double)round * ROUND_NS;
}

static struct cli_figures *figures_at(const struct entry *entry, uint32_t row)
{
    return &entry->reader->comparison->rows[row].sides[entry->reader->side];
}

/* Each block of runs is a repeat, whose value is that quantile of them. */
static void add_blocks(const struct entry *entry, uint32_t row, const double *runs, double quantile)
{
    const uint32_t *blocks = entry->candidate->runs.blocks;
    double *values = memory_zeroed(entry->rounds, sizeof *values);
    for (size_t i = 0, count = 0; i < entry->rounds; i++) {
        values[count] = runs[i];
        count += isnan(runs[i]) ? 0 : 1;
        if (i + 1 < entry->rounds && blocks[i] == blocks[i + 1])
            continue;
        struct cli_repeat block = {start_of(entry, i), NAN, {.count = (double)count}};
        memory_require(lw_quantile(values, count, quantile, &block.value));
        cli_add_repeat(figures_at(entry, row), block);
        count = 0;
    }
    free(values);
}

static void add_runs(const struct entry *entry, uint32_t row, const double *values)
{
    struct cli_runs *runs = cli_runs_of(figures_at(entry, row));
    bool has_blocks = entry->reader->comparison->is_of_models && entry->partner != entry->candidate;
    for (size_t i = 0; i < entry->rounds; i++) {
        size_t count = runs->count;
        if (isnan(values[i]))
            continue;
        if (has_blocks && (runs->blocks || count == 0))
            *MEMORY_PUSH(runs->blocks, count) = entry->candidate->runs.blocks[i];
        *MEMORY_PUSH(runs->values, runs->count) = values[i];
    }
}

static void add_statuses(const struct entry *entry, uint32_t row)
{
    struct cli_runs *runs = cli_runs_of(figures_at(entry, row));
    for (size_t i = 0; i < entry->rounds; i++) {
        double status = entry->candidate->runs.statuses[i];
        runs->with_status += !isnan(status);
        if (status > 0) {
            unsigned bit = (unsigned)fmin(status, 255);
            runs->statuses[bit / 64] |= 1ULL << bit % 64;
            runs->failed++;
        }
    }
}

/* One program may hold several benchmarks, whose candidates have the same names. */
static uint32_t read_timed_runs(const struct entry *entry)
{
    struct cli_comparison *comparison = entry->reader->comparison;
    const struct lw_run_series *runs = &entry->candidate->runs;
    const char *title = is_of_kind(entry->trial, "callbacks") ? entry->trial->name : NULL;
    uint32_t time = cli_place_row(comparison, CLI_ROW_PHASE, LW_NO_INDEX, entry->owner,
                                  title ? title : "execute");
    comparison->rows[time].is_benchmark = comparison->rows[time].is_of_trial = true;
    comparison->runs_differ = true;
    add_blocks(entry, time, runs->wall_ns, 0.5);
    add_runs(entry, time, runs->wall_ns);
    add_statuses(entry, time);

    /* A command's runs are processes of their own. A model's share one, and so one peak. */
    bool is_command = is_of_kind(entry->trial, "commands");
    uint32_t peak = cli_place_row(comparison, CLI_ROW_MEMORY, time, entry->owner, "peak RSS");
    add_blocks(entry, peak, runs->peak_rss, is_command ? 0.5 : 1);
    comparison->rows[peak].is_of_model = is_of_kind(entry->trial, "models");
    if (is_command)
        add_runs(entry, peak, runs->peak_rss);
    return time;
}

static uint32_t read_token_row(const struct entry *entry, enum cli_row_kind kind, uint32_t parent,
                               const char *name, enum lw_token_measure measure)
{
    const double *each = entry->candidate->tokens->figures[measure].each;
    double *values = memory_zeroed(entry->rounds, sizeof *values);
    bool has_any = false;
    for (size_t i = 0; i < entry->rounds; i++) {
        bool is_known = !isnan(each[i]);
        values[i] = is_known && lw_measure_is_rate(measure) ? 1e9 / fmax(each[i], 1) : each[i];
        has_any |= is_known;
    }
    uint32_t row = LW_NO_INDEX;
    if (has_any) {
        struct cli_comparison *comparison = entry->reader->comparison;
        row = cli_place_row(comparison, kind, parent, entry->owner, name);
        comparison->rows[row].is_of_trial = comparison->rows[row].is_of_tokens = true;
        add_blocks(entry, row, values, 0.5);
        add_runs(entry, row, values);
    }
    free(values);
    return row;
}

static void read_tokens(const struct entry *entry)
{
    read_token_row(entry, CLI_ROW_DURATIONS, LW_NO_INDEX, CLI_FIRST_TOKEN, LW_MEASURE_FIRST_TOKEN);
    uint32_t next = read_token_row(entry, CLI_ROW_DURATIONS, LW_NO_INDEX, "between tokens",
                                   LW_MEASURE_NEXT_P50);
    if (next != LW_NO_INDEX)
        read_token_row(entry, CLI_ROW_P99, next, "p99", LW_MEASURE_NEXT_P99);
    read_token_row(entry, CLI_ROW_VALUES, LW_NO_INDEX, "prompt tokens/s",
                   LW_MEASURE_PER_PROMPT_TOKEN);
    read_token_row(entry, CLI_ROW_VALUES, LW_NO_INDEX, "new tokens/s", LW_MEASURE_PER_NEW_TOKEN);
}

static uint32_t add_each_run(const struct entry *entry, enum cli_row_kind kind, const char *name,
                             const double *values)
{
    uint32_t row = cli_place_row(entry->reader->comparison, kind, LW_NO_INDEX, entry->owner, name);
    for (size_t i = 0; i < entry->rounds; i++)
        cli_add_repeat(figures_at(entry, row),
                       (struct cli_repeat){start_of(entry, i), values[i], {.count = 1}});
    return row;
}

static uint32_t read_collected(const struct entry *entry, const struct lw_collected *collected,
                               uint32_t parent, const struct cli_source *source)
{
    static const enum cli_row_kind kinds[] = {[LW_COLLECTED_DURATIONS] = CLI_ROW_DURATIONS,
                                              [LW_COLLECTED_VALUES] = CLI_ROW_VALUES,
                                              [LW_COLLECTED_COUNTER] = CLI_ROW_COUNTER};
    struct cli_comparison *comparison = entry->reader->comparison;
    const char *name = collected->name;
    if (collected->kind == LW_COLLECTED_PHASE) {
        if (*collected->set)
            name = cli_keep_formatted(comparison, LW_TITLED_SCOPE, collected->set, name);
        uint32_t row = cli_read_phase(entry->reader, entry->owner, name, source);
        comparison->rows[row].is_benchmark = strcmp(collected->name, "execute") == 0;
        comparison->rows[row].is_warmup = strcmp(collected->name, "warmup") == 0;
        if (*collected->set && comparison->rows[row].is_benchmark)
            comparison->rows[row].scope_name = cli_keep(comparison, collected->set);
        return row;
    }
    uint32_t row = collected->kind == LW_COLLECTED_SCOPE
                       ? cli_place_scope(comparison, parent, entry->owner, name)
                       : cli_place_stat(comparison, kinds[collected->kind], entry->owner,
                                        collected->set, name);
    cli_read_calls(entry->reader, row, source);
    return row;
}

/* Each run of a command is a repeat, as with `lapwing run --append`. */
static void read_command(const struct entry *entry)
{
    struct cli_comparison *comparison = entry->reader->comparison;
    const struct lw_candidate *candidate = entry->candidate;
    comparison->repeats_are_runs = true;
    uint32_t wall = add_each_run(entry, CLI_ROW_PROGRAM, CLI_WALL_TIME, candidate->runs.wall_ns);
    comparison->rows[wall].is_of_trial = true;
    add_runs(entry, wall, candidate->runs.wall_ns);
    add_statuses(entry, wall);
    add_each_run(entry, CLI_ROW_PROGRAM, "CPU time", candidate->runs.cpu_ns);
    add_each_run(entry, CLI_ROW_MEMORY, "peak RSS", candidate->runs.peak_rss);

    uint32_t *rows = memory_zeroed(candidate->collected_count, sizeof *rows);
    for (size_t i = 0; i < candidate->collected_count; i++) {
        const struct lw_collected *collected = &candidate->collected[i];
        struct lw_repeat *runs = memory_zeroed(collected->runs.count, sizeof *runs);
        size_t count = 0;
        for (size_t run = 0; run < collected->runs.count; run++) {
            runs[count] = collected->runs.list[run];
            runs[count].started_ns = start_of(entry, runs[count].round);
            count += runs[count].round < entry->rounds;
        }
        struct cli_source source = {
            {runs, count},
            count ? *runs : (struct lw_repeat){.time_ns = NAN, .peak_rss = NAN, .peak_gpu = NAN}};
        rows[i] = read_collected(
            entry, collected,
            collected->parent == LW_NO_INDEX ? LW_NO_INDEX : rows[collected->parent], &source);
        free(runs);
    }
    free(rows);
}

/* Where either side has benchmarks that share a name, both put the benchmark's before it. */
static const char *note_owner(const struct entry *entry, const char **owners)
{
    struct cli_comparison *comparison = entry->reader->comparison;
    const char *title = entry->trial->name, *name = entry->candidate->name;
    const char *owner = title && entry->reader->names_benchmarks
                            ? cli_keep_formatted(comparison, LW_TITLED_SCOPE, title, name)
                            : cli_keep(comparison, name);
    const char **known = &owners[lw_strings_id(entry->candidate->label)];
    /* Benchmarks that shared a scope are told apart by nothing. */
    *known = *known && *known != owner ? cli_keep(comparison, name) : owner;
    return *known;
}

static void read_entry(const struct entry *entry, const char **owners)
{
    struct cli_comparison *comparison = entry->reader->comparison;
    if (entry->reader->takes_collected && is_of_kind(entry->trial, "commands")) {
        read_command(entry);
        return;
    }
    uint32_t time = read_timed_runs(entry);
    if (entry->candidate->tokens) {
        cli_note_token_counts(&comparison->rows[time], entry->candidate->tokens);
        read_tokens(entry);
    }
    if (!comparison->is_of_one_benchmark)
        comparison->rows[time].scope_owner = note_owner(entry, owners);
}

static const struct lw_candidate *find_candidate(const struct lw_trial *trial, const char *label)
{
    for (size_t i = 0; i < trial->candidate_count; i++)
        if (trial->candidates[i].label == label)
            return &trial->candidates[i];
    return NULL;
}

static void read_trial(struct cli_reader *reader, const struct lw_trial *trial, const char **owners)
{
    struct entry entry = {.reader = reader, .trial = trial, .owner = reader->owner};
    if (reader->comparison->is_of_one_benchmark) {
        entry.candidate = find_candidate(trial, reader->labels[reader->side]);
        entry.partner = find_candidate(trial, reader->labels[!reader->side]);
        entry.rounds = lw_trial_rounds(trial);
        if (entry.candidate && entry.partner && cli_is_judged(reader->profile, trial))
            read_entry(&entry, owners);
        return;
    }
    for (size_t i = 0; i < trial->candidate_count; i++) {
        entry.candidate = entry.partner = &trial->candidates[i];
        entry.owner = reader->names_candidates ? entry.candidate->name : NULL;
        entry.rounds = entry.candidate->runs.count;
        read_entry(&entry, owners);
    }
}

const char **cli_read_benchmarks(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    struct cli_side *side = &reader->comparison->sides[reader->side];
    const char **owners = (const char **)memory_zeroed(profile->strings->count, sizeof *owners);
    for (size_t i = 0; i < profile->trial_count; i++) {
        const struct lw_trial *trial = &profile->trials[i];
        side->started_ns = fmin(side->started_ns, trial->started_ns);
        reader->comparison->is_of_models |= is_of_kind(trial, "models");
        if (!cli_is_left_out(reader, trial->started_ns))
            read_trial(reader, trial, owners);
    }
    return owners;
}
