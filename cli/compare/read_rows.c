/* Reads a report's times and sizes into one side of the rows. */
#include "compare/making.h"

#include "format/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct candidates {
    json_t
        *owners; /* For the name of each candidate's scope, the `candidate` of the rows under it. */
    bool are_models;
};

static struct cli_figures *figures_at(const struct cli_reader *reader, uint32_t row)
{
    return &reader->comparison->rows[row].sides[reader->side];
}

static const char *candidate_of(struct cli_reader *reader, const json_t *object, const char *key)
{
    return reader->names_candidates ? cli_read_text(reader, object, key) : NULL;
}

static void add_repeat(struct cli_figures *figures, struct cli_repeat repeat)
{
    if (isnan(repeat.value) || !(repeat.count > 0))
        return;
    *(struct cli_repeat *)CLI_PUSH(figures->repeats, figures->repeat_count) = repeat;
    figures->count += repeat.count;
}

/* Takes `key` from each of the object's repeats, or without any, `whole` as the only one.
 * A null `count_key` counts each repeat once. */
static void add_repeats(struct cli_reader *reader, uint32_t row, const json_t *object,
                        const char *key, const char *count_key, double whole)
{
    const json_t *repeats = cli_read_objects(reader, object, "repeats");
    for (size_t i = 0; i < json_array_size(repeats); i++) {
        const json_t *repeat = json_array_get(repeats, i);
        add_repeat(figures_at(reader, row),
                   (struct cli_repeat){cli_read_number(reader, repeat, "started_unix_ns"),
                                       cli_read_number(reader, repeat, key),
                                       count_key ? cli_read_number(reader, repeat, count_key) : 1});
    }
    if (json_array_size(repeats) == 0)
        add_repeat(figures_at(reader, row),
                   (struct cli_repeat){0, whole,
                                       count_key ? cli_read_number(reader, object, count_key) : 1});
}

static void add_runs(struct cli_reader *reader, uint32_t row, const json_t *object, const char *key)
{
    const json_t *runs = cli_read_list(reader, object, key);
    struct cli_figures *figures = figures_at(reader, row);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        double value = cli_read_amount(reader, json_array_get(runs, i), key);
        if (!isnan(value))
            *(double *)CLI_PUSH(figures->runs, figures->run_count) = value;
    }
}

static void read_peak(struct cli_reader *reader, uint32_t phase, const json_t *object,
                      const char *name, const char *key)
{
    double peak = cli_read_number(reader, object, key);
    const char *candidate = phase == LW_NO_INDEX ? NULL : reader->comparison->rows[phase].candidate;
    if (!isnan(peak))
        add_repeats(reader,
                    cli_place_row(reader->comparison, CLI_ROW_MEMORY, phase, candidate, name),
                    object, key, NULL, peak);
}

static void read_gpu_peak(struct cli_reader *reader)
{
    const json_t *gpus = cli_read_objects(reader, reader->report, "gpus");
    double sum = NAN;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        double peak = cli_read_number(reader, json_array_get(gpus, i), "peak_process_memory_bytes");
        if (peak > 0)
            sum = fmax(sum, 0) + peak;
    }
    if (isnan(sum))
        return;
    uint32_t row =
        cli_place_row(reader->comparison, CLI_ROW_MEMORY, LW_NO_INDEX, NULL, "peak GPU memory");
    add_repeat(figures_at(reader, row), (struct cli_repeat){0, sum, 1});
}

static void read_usage(struct cli_reader *reader)
{
    const json_t *usage = json_object_get(reader->report, "usage");
    struct cli_comparison *comparison = reader->comparison;
    double wall_ns = cli_read_number(reader, usage, "wall_ns");
    double cpu_ns = wall_ns * cli_read_number(reader, usage, "cpu_cores");
    add_repeats(reader, cli_place_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, NULL, "wall time"),
                usage, "wall_ns", NULL, wall_ns);
    add_repeats(reader, cli_place_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, NULL, "CPU time"),
                usage, "cpu_ns", NULL, cpu_ns);
    read_peak(reader, LW_NO_INDEX, usage, "peak RSS", "peak_rss_bytes");
    read_peak(reader, LW_NO_INDEX, usage, "peak PSS", "peak_pss_bytes");
}

static void read_phase(struct cli_reader *reader, const json_t *phase, bool has_benchmarks)
{
    const char *name = cli_read_name(reader, phase, "name");
    bool is_execute = strcmp(name, "execute") == 0;
    /* A model's timed runs come from its benchmark, and its `prepare` is Lapwing's own work. */
    if (has_benchmarks && cli_read_text(reader, phase, "candidate") &&
        (is_execute || strcmp(name, "warmup") == 0 || strcmp(name, "prepare") == 0))
        return;
    uint32_t row = cli_place_row(reader->comparison, CLI_ROW_PHASE, LW_NO_INDEX,
                                 candidate_of(reader, phase, "candidate"), name);
    reader->comparison->rows[row].is_benchmark |= is_execute;
    double median = cli_read_number(reader, phase, "p50_ns");
    add_repeats(reader, row, phase, "p50_ns", "runs",
                isnan(median) ? cli_read_number(reader, phase, "mean_ns") : median);
    add_runs(reader, row, phase, "run_ns");
    read_peak(reader, row, phase, "peak RSS", "peak_rss_bytes");
    read_peak(reader, row, phase, "peak GPU memory", "peak_gpu_bytes");
}

/* Each block of a candidate's runs is a repeat, whose value is that quantile of `key`. */
static void add_blocks(struct cli_reader *reader, uint32_t row, const json_t *candidate,
                       const char *key, double started_ns, double quantile)
{
    const json_t *runs = cli_read_list(reader, candidate, key);
    const json_t *blocks = cli_read_list(reader, candidate, "run_blocks");
    double *values = malloc((json_array_size(runs) + 1) * sizeof *values);
    cli_require_memory(values != NULL);
    for (size_t i = 0, count = 0; i < json_array_size(runs); i++) {
        values[count] = cli_read_amount(reader, json_array_get(runs, i), key);
        count += isnan(values[count]) ? 0 : 1;
        if (i + 1 < json_array_size(runs) && json_number_value(json_array_get(blocks, i)) ==
                                                 json_number_value(json_array_get(blocks, i + 1)))
            continue;
        double *sorted = lw_sorted_copy(values, count);
        cli_require_memory(sorted != NULL);
        add_repeat(figures_at(reader, row),
                   (struct cli_repeat){started_ns, lw_sorted_quantile(sorted, count, quantile),
                                       (double)count});
        free(sorted);
        count = 0;
    }
    free(values);
}

static bool is_of_kind(struct cli_reader *reader, const json_t *benchmark, const char *kind)
{
    return strcmp(cli_read_name(reader, benchmark, "kind"), kind) == 0;
}

static void read_endings(struct cli_reader *reader, uint32_t row, const json_t *candidate)
{
    const json_t *statuses = cli_read_list(reader, candidate, "run_exit_status");
    struct cli_endings *endings = &figures_at(reader, row)->endings;
    for (size_t i = 0; i < json_array_size(statuses); i++) {
        double status = cli_read_amount(reader, json_array_get(statuses, i), "run_exit_status");
        endings->runs += !isnan(status);
        if (status > 0) {
            unsigned bit = (unsigned)fmin(status, 255);
            endings->statuses[bit / 64] |= 1ULL << bit % 64;
            endings->failed++;
        }
    }
}

/* Where either report has benchmarks that share a name, both put the benchmark's before it. */
static const char *note_owner(struct cli_reader *reader, const char *title, const json_t *candidate,
                              struct candidates *candidates)
{
    const char *name = cli_read_name(reader, candidate, "name");
    const char *label = cli_read_text(reader, candidate, "label");
    char titled[LW_NAME_LIMIT];
    snprintf(titled, sizeof titled, LW_TITLED_SCOPE, title ? title : "", name);
    const char *owner =
        cli_keep(reader->comparison, title && reader->names_benchmarks ? titled : name);
    label = label ? label : name;
    /* Benchmarks that shared a scope are told apart by nothing. */
    const char *known = json_string_value(json_object_get(candidates->owners, label));
    if (known && strcmp(known, owner) != 0)
        owner = cli_keep(reader->comparison, name);
    cli_require_memory(json_object_set_new(candidates->owners, label, json_string_nocheck(owner)) ==
                       0);
    return owner;
}

static void read_candidate(struct cli_reader *reader, const json_t *benchmark,
                           const json_t *candidate, struct candidates *candidates)
{
    struct cli_comparison *comparison = reader->comparison;
    /* One program may hold several benchmarks, whose candidates have the same names. */
    const char *title = cli_read_text(reader, benchmark, "name");
    const char *owner = candidate_of(reader, candidate, "name");
    uint32_t time =
        cli_place_row(comparison, CLI_ROW_PHASE, LW_NO_INDEX, owner,
                      title && is_of_kind(reader, benchmark, "callbacks") ? title : "execute");
    comparison->rows[time].is_benchmark = true;
    comparison->rows[time].scope_owner = note_owner(reader, title, candidate, candidates);
    double started_ns = cli_read_number(reader, benchmark, "started_unix_ns");
    comparison->started_ns[reader->side] = fmin(comparison->started_ns[reader->side], started_ns);
    add_blocks(reader, time, candidate, "run_ns", started_ns, 0.5);
    add_runs(reader, time, candidate, "run_ns");
    read_endings(reader, time, candidate);

    /* A command's runs are processes of their own. A model's share one, and so one peak. */
    bool is_command = is_of_kind(reader, benchmark, "commands");
    uint32_t peak = cli_place_row(comparison, CLI_ROW_MEMORY, time, owner, "peak RSS");
    add_blocks(reader, peak, candidate, "run_peak_rss_bytes", started_ns, is_command ? 0.5 : 1);
    comparison->rows[peak].is_of_model = is_of_kind(reader, benchmark, "models");
    if (is_command)
        add_runs(reader, peak, candidate, "run_peak_rss_bytes");
}

static void read_histogram(struct cli_reader *reader, uint32_t row, const json_t *scope)
{
    const json_t *bins = cli_read_list(reader, scope, "histogram");
    for (size_t i = 0; i < json_array_size(bins); i++) {
        const json_t *bin = json_array_get(bins, i);
        double ns = cli_read_amount(reader, json_array_get(bin, 0), "histogram");
        double count = cli_read_amount(reader, json_array_get(bin, 1), "histogram");
        if (isnan(ns) || !(count < 0x1p63))
            cli_read_refuse(reader, "histogram", "an array of [nanoseconds, count] pairs");
        else
            cli_require_memory(
                lw_distribution_add(&figures_at(reader, row)->calls, ns, (uint64_t)count));
    }
}

/* What one of the report's scopes became, for those under it. */
struct place {
    uint32_t row; /* LW_NO_INDEX if it was left out. */
    const char *candidate;
    bool is_hidden; /* With all those under it. */
    bool is_type;   /* Of operator. Its nodes give the row its figures. */
};

/* With several candidates, the scopes of each lie under one that has its name. */
static struct place place_scope(struct cli_reader *reader, const json_t *scope, struct place parent,
                                const struct candidates *candidates)
{
    /* The laps of a step are one row, since two runs need not have as many. */
    const char *step = cli_read_text(reader, scope, "step");
    const char *name = step ? step : cli_read_name(reader, scope, "name");
    bool is_outermost = parent.row == LW_NO_INDEX;
    const char *owner = json_string_value(json_object_get(candidates->owners, name));
    if (is_outermost && !parent.candidate && json_object_size(candidates->owners) > 1 && owner)
        return (struct place){LW_NO_INDEX, owner, false, false};
    /* A model's other scopes only repeat its phases. */
    if (parent.is_hidden ||
        (candidates->are_models && is_outermost && strcmp(name, "operators") != 0))
        return (struct place){LW_NO_INDEX, NULL, true, false};
    /* Nodes are too many and too small to test, and their names change with each export. */
    if (parent.is_type)
        return (struct place){parent.row, parent.candidate, false, false};
    if (reader->names_candidates && json_object_size(candidates->owners) == 1)
        parent.candidate =
            json_string_value(json_object_iter_value(json_object_iter(candidates->owners)));
    uint32_t at =
        cli_place_row(reader->comparison, CLI_ROW_SCOPE, parent.row, parent.candidate, name);
    reader->comparison->rows[at].is_of_model = candidates->are_models && is_outermost;
    return (struct place){at, parent.candidate, false, candidates->are_models && !is_outermost};
}

static void read_scopes(struct cli_reader *reader, const struct candidates *candidates)
{
    const json_t *scopes = cli_read_objects(reader, reader->report, "scopes");
    struct place *places = calloc(json_array_size(scopes) + 1, sizeof *places);
    cli_require_memory(places != NULL);
    for (size_t i = 0; i < json_array_size(scopes); i++) {
        const json_t *scope = json_array_get(scopes, i);
        double parent = cli_read_number(reader, scope, "parent");
        if (parent >= (double)i)
            cli_read_refuse(reader, "parent", "the index of an earlier scope");
        struct place none = {.row = LW_NO_INDEX};
        places[i] = place_scope(reader, scope, parent < (double)i ? places[(size_t)parent] : none,
                                candidates);
        uint32_t row = places[i].row;
        if (row == LW_NO_INDEX || places[i].is_type)
            continue;
        add_repeats(reader, row, scope, "self_ns", "count",
                    cli_read_number(reader, scope, "self_ns"));
        read_histogram(reader, row, scope);
        figures_at(reader, row)->estimated |=
            json_is_true(json_object_get(scope, "self_estimated"));
    }
    free(places);
}

void cli_read_rows(struct cli_reader *reader)
{
    const json_t *usage = json_object_get(reader->report, "usage");
    if (!json_is_object(usage))
        cli_read_refuse(reader, "usage", "an object");
    reader->comparison->started_ns[reader->side] =
        cli_read_number(reader, usage, "started_unix_ns");
    const json_t *benchmarks = cli_read_objects(reader, reader->report, "benchmarks");
    bool has_benchmarks = json_array_size(benchmarks) > 0;
    /* A benchmark's length follows from its budget and its noise, and says nothing of its speed. */
    reader->comparison->runs_differ |= has_benchmarks;
    if (!has_benchmarks)
        read_usage(reader);
    read_gpu_peak(reader);
    const json_t *phases = cli_read_objects(reader, reader->report, "phases");
    for (size_t i = 0; i < json_array_size(phases); i++)
        read_phase(reader, json_array_get(phases, i), has_benchmarks);
    struct candidates candidates = {json_object(), false};
    for (size_t at = 0; at < json_array_size(benchmarks); at++) {
        const json_t *benchmark = json_array_get(benchmarks, at);
        const json_t *list = cli_read_objects(reader, benchmark, "candidates");
        candidates.are_models |= is_of_kind(reader, benchmark, "models");
        for (size_t i = 0; i < json_array_size(list); i++)
            read_candidate(reader, benchmark, json_array_get(list, i), &candidates);
    }
    read_scopes(reader, &candidates);
    json_decref(candidates.owners);
}
