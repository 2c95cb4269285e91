/* Reads a profile's usage, phases, scopes, stats and counters into one side of the rows.
 * Times are rounded as in JSON, so that a recording and its report give one result. */
#include "cli/compare/steps.h"

#include "format/trial.h"
#include "text/typed.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define FIGURE(member) offsetof(struct lw_repeat, member)

static struct cli_figures *figures_at(const struct cli_reader *reader, uint32_t row)
{
    return &reader->comparison->rows[row].sides[reader->side];
}

static double start_of_whole(const struct cli_reader *reader)
{
    return fmax(reader->profile->started_ns, reader->since_ns);
}

static struct lw_repeats repeats_of(const struct cli_source *source)
{
    return source->repeats.count > 1 ? source->repeats : (struct lw_repeats){&source->whole, 1};
}

/* A repeat counts once, unless `counts_runs`. */
static void read_figure(struct cli_reader *reader, uint32_t row, const struct cli_source *source,
                        size_t figure, bool counts_runs)
{
    struct lw_repeats repeats = repeats_of(source);
    for (const struct lw_repeat *at = repeats.list; at < repeats.list + repeats.count; at++) {
        double value = *(const double *)((const char *)at + figure);
        if (!cli_is_left_out(reader, at->started_ns))
            cli_add_repeat(figures_at(reader, row),
                           (struct cli_repeat){at->started_ns,
                                               round(value),
                                               {.count = counts_runs ? (double)at->count : 1,
                                                .total = round(at->calls.total),
                                                .self = round(at->cpu_ns)}});
    }
}

static void read_peak(struct cli_reader *reader, uint32_t phase, const struct cli_source *source,
                      const char *name, size_t figure)
{
    struct cli_comparison *comparison = reader->comparison;
    const char *candidate = phase == LW_NO_INDEX ? NULL : comparison->rows[phase].candidate;
    if (!isnan(*(const double *)((const char *)&source->whole + figure)))
        read_figure(reader, cli_place_row(comparison, CLI_ROW_MEMORY, phase, candidate, name),
                    source, figure, false);
}

static double gpu_peak(const struct lapwing_profile *profile)
{
    double sum = NAN;
    for (size_t i = 0; i < profile->gpu_count; i++)
        if (profile->gpus[i].peak_process_memory.value > 0)
            sum = fmax(sum, 0) + profile->gpus[i].peak_process_memory.value;
    return sum;
}

static void read_usage(struct cli_reader *reader)
{
    const struct lw_usage *usage = &reader->profile->usage;
    double wall_ns = round(usage->wall_ns.value);
    struct cli_source source = {reader->profile->repeats,
                                {.started_ns = reader->profile->started_ns,
                                 .time_ns = wall_ns,
                                 .cpu_ns = wall_ns * usage->cpu_cores.value,
                                 .peak_rss = usage->peak_rss.value,
                                 .peak_pss = usage->peak_pss.value}};
    struct cli_comparison *comparison = reader->comparison;
    read_figure(reader,
                cli_place_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, NULL, CLI_WALL_TIME),
                &source, FIGURE(time_ns), false);
    read_figure(reader, cli_place_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, NULL, CLI_CPU_TIME),
                &source, FIGURE(cpu_ns), false);
    read_peak(reader, LW_NO_INDEX, &source, "peak RSS", FIGURE(peak_rss));
    read_peak(reader, LW_NO_INDEX, &source, "peak PSS", FIGURE(peak_pss));
}

void cli_read_calls(struct cli_reader *reader, uint32_t row, const struct cli_source *source)
{
    const struct cli_row *into = &reader->comparison->rows[row];
    struct lw_repeats repeats = repeats_of(source);
    for (const struct lw_repeat *at = repeats.list; at < repeats.list + repeats.count; at++) {
        struct lw_calls calls = at->calls;
        if (!cli_row_is_plain(into))
            calls = (struct lw_calls){
                calls.count,           round(calls.total),       round(calls.self),
                calls.first_count,     round(calls.first_total), round(calls.first_self),
                round(calls.p99),      calls.warm_count,         round(calls.warm_total),
                round(calls.warm_self)};
        double value = into->kind == CLI_ROW_SCOPE ? calls.self
                       : cli_row_is_of_gpu(into)   ? calls.total
                                                   : calls.total / calls.count;
        if (!cli_is_left_out(reader, at->started_ns))
            cli_add_repeat(figures_at(reader, row),
                           (struct cli_repeat){at->started_ns, value, calls});
    }
}

/* A histogram has the calls of every repeat, so it is no evidence once one is left out. */
void cli_read_row(struct cli_reader *reader, uint32_t row, const struct lw_calls *calls,
                  struct lw_repeats repeats, struct lw_summary *summary)
{
    struct cli_source source = {repeats, {.started_ns = start_of_whole(reader), .calls = *calls}};
    cli_read_calls(reader, row, &source);
    if (!summary || summary->only_percentiles || summary->histogram_lost || reader->is_left_out)
        return;
    struct lw_distribution *calls_so_far = &figures_at(reader, row)->calls;
    lw_distribution_round(&summary->distribution);
    if (calls_so_far->bins || reader->comparison->is_of_one_benchmark) {
        memory_require(lw_distribution_merge(calls_so_far, &summary->distribution));
    } else { /* This is the profile's only reading. */
        *calls_so_far = summary->distribution;
        summary->distribution = (struct lw_distribution){0};
    }
}

uint32_t cli_place_stat(struct cli_comparison *comparison, enum cli_row_kind kind,
                        const char *candidate, const char *set, const char *name)
{
    uint32_t parent =
        *set ? cli_place_row(comparison, CLI_ROW_SET, LW_NO_INDEX, candidate, set) : LW_NO_INDEX;
    return cli_place_row(comparison, kind, parent, candidate, name);
}

static void read_stats(struct cli_reader *reader)
{
    const struct lapwing_profile *profile = reader->profile;
    for (size_t i = 0; i < profile->stat_count; i++) {
        struct lw_stat *stat = &profile->stats[i];
        bool has_own_histogram =
            !stat->of_values && stat->calls.count == (double)stat->summary.count;
        if (stat->calls.count > 0)
            cli_read_row(reader,
                         cli_place_stat(reader->comparison,
                                        stat->of_values ? CLI_ROW_VALUES : CLI_ROW_DURATIONS, NULL,
                                        stat->set, stat->name),
                         &stat->calls, stat->repeats, has_own_histogram ? &stat->summary : NULL);
    }
    for (size_t i = 0; i < profile->counter_count; i++) {
        const struct lw_counter *counter = &profile->counters[i];
        cli_read_row(reader,
                     cli_place_stat(reader->comparison, CLI_ROW_COUNTER, NULL, "", counter->name),
                     &counter->calls, counter->repeats, NULL);
    }
}

void cli_read_program(struct cli_reader *reader)
{
    /* Nothing says which candidate these belong to. */
    if (reader->comparison->is_of_one_benchmark)
        return;
    /* A benchmark's length follows from its budget and its noise, and says nothing of its speed. */
    if (reader->profile->trial_count == 0)
        read_usage(reader);
    struct cli_source gpus = {
        .whole = {reader->profile->started_ns, .peak_gpu = gpu_peak(reader->profile)}};
    read_peak(reader, LW_NO_INDEX, &gpus, "peak GPU memory", FIGURE(peak_gpu));
    read_stats(reader);
    cli_read_gpu_work(reader);
}

struct cli_runs *cli_runs_of(struct cli_figures *figures)
{
    if (!figures->runs)
        figures->runs = memory_zeroed(0, sizeof *figures->runs);
    return figures->runs;
}

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcmp(text + length - tail, ending) == 0;
}

uint32_t cli_read_phase(struct cli_reader *reader, const char *candidate, const char *name,
                        const struct cli_source *source)
{
    uint32_t row = cli_place_row(reader->comparison, CLI_ROW_PHASE, LW_NO_INDEX, candidate, name);
    reader->comparison->rows[row].is_benchmark |= strcmp(name, "execute") == 0;
    reader->comparison->rows[row].scope_name = reader->comparison->rows[row].name;
    reader->comparison->rows[row].is_warmup = strcmp(name, "warmup") == 0;
    read_figure(reader, row, source, FIGURE(time_ns), true);
    read_peak(reader, row, source, "peak RSS", FIGURE(peak_rss));
    read_peak(reader, row, source, "peak GPU memory", FIGURE(peak_gpu));
    return row;
}

/* A candidate's timed runs come from its benchmark, and a model's `prepare` is Lapwing's own work.
 */
static bool is_wanted(const struct cli_reader *reader, const struct lw_phase *phase)
{
    const char *label = reader->labels[reader->side];
    if (label && phase->candidate != label)
        return false;
    return !reader->profile->trial_count || !phase->candidate ||
           !lw_is_word(phase->name, "execute warmup prepare");
}

void cli_read_phases(struct cli_reader *reader)
{
    for (size_t i = 0; i < reader->profile->phase_count; i++) {
        const struct lw_phase *phase = &reader->profile->phases[i];
        if (!is_wanted(reader, phase))
            continue;
        struct cli_source source = {phase->repeats, lw_phase_as_repeat(phase)};
        source.whole.started_ns = start_of_whole(reader);
        uint32_t row =
            cli_read_phase(reader, reader->names_candidates ? phase->candidate : reader->owner,
                           phase->name, &source);
        for (size_t run = 0; !reader->is_left_out && run < phase->kept_runs; run++) {
            struct cli_runs *runs = cli_runs_of(figures_at(reader, row));
            *MEMORY_PUSH(runs->values, runs->count) = (double)phase->run_ns[run];
        }
    }
}

uint32_t cli_place_scope(struct cli_comparison *comparison, uint32_t parent, const char *candidate,
                         const char *name)
{
    uint32_t row = cli_place_row(comparison, CLI_ROW_SCOPE, parent, candidate, name);
    comparison->rows[row].is_warmup |=
        strcmp(name, "warmup") == 0 || ends_with(name, LW_WARMUP_SUFFIX);
    return row;
}

/* What one of the profile's scopes became, for those under it. */
struct place {
    uint32_t row; /* LW_NO_INDEX if it was left out. */
    const char *candidate;
    bool is_owned;  /* It lies under a candidate's scope. */
    bool is_hidden; /* With all those under it. */
    bool is_type;   /* Of operator. Its nodes give the row its figures. */
};

struct owners {
    const char *const *by_label;
    const char *only; /* That of the one candidate, unless there are several. */
    bool are_several;
};

static struct owners count_owners(const struct cli_reader *reader, const char *const *by_label)
{
    struct owners owners = {by_label, NULL, false};
    for (size_t i = 0; i < reader->profile->strings->count; i++) {
        owners.are_several |= by_label[i] && owners.only;
        owners.only = by_label[i] ? by_label[i] : owners.only;
    }
    return owners;
}

/* A language model's types of operator lie under its two stages. */
static bool is_stage(const struct lapwing_profile *profile, const char *name)
{
    const struct lw_trial *trial = lw_profile_model_trial(profile);
    return trial && trial->candidates->tokens &&
           (strcmp(name, lw_pass_stage_name(LW_PASS_PROMPT)) == 0 ||
            strcmp(name, lw_pass_stage_name(LW_PASS_GENERATION)) == 0);
}

/* With several candidates, the scopes of each lie under one that has its label. */
static struct place place_scope(struct cli_reader *reader, const struct lw_scope *scope,
                                struct place parent, const struct owners *owners)
{
    static const struct place hidden = {.row = LW_NO_INDEX, .is_hidden = true};
    struct cli_comparison *comparison = reader->comparison;
    /* The laps of a step are one row, since two runs need not have as many. */
    const char *name = lw_scope_flat_name(scope), *label = reader->labels[reader->side];
    const char *owner = owners->by_label[lw_strings_id(name)];
    bool is_outermost = parent.row == LW_NO_INDEX;
    if (label && scope->parent == LW_NO_INDEX)
        return name == label ? (struct place){LW_NO_INDEX, reader->owner, true, false, false}
                             : hidden;
    if (scope->parent == LW_NO_INDEX && owners->are_several && owner)
        return (struct place){LW_NO_INDEX, owner, true, false, false};
    /* A model's other scopes only repeat its phases. */
    if (parent.is_hidden || (comparison->is_of_models && is_outermost &&
                             (reader->runtimes_differ || strcmp(name, "operators") != 0)))
        return hidden;
    /* Nodes are too many and too small to test, and their names change with each export. */
    if (parent.is_type)
        return (struct place){parent.row, parent.candidate, true, false, false};
    if (!parent.is_owned && reader->names_candidates && !owners->are_several)
        parent.candidate = owners->only;
    uint32_t at = cli_place_scope(comparison, parent.row, parent.candidate, name);
    comparison->rows[at].is_of_model = comparison->is_of_models && is_outermost;
    return (struct place){at, parent.candidate, parent.is_owned, false,
                          comparison->is_of_models && !is_outermost &&
                              !is_stage(reader->profile, name)};
}

void cli_read_scopes(struct cli_reader *reader, const char *const *owners)
{
    const struct lapwing_profile *profile = reader->profile;
    const struct owners counted = count_owners(reader, owners);
    struct place *places = memory_zeroed(profile->scope_count, sizeof *places);
    for (size_t i = 0; i < profile->scope_count; i++) {
        struct lw_scope *scope = &profile->scopes[i];
        struct place none = {.row = LW_NO_INDEX};
        places[i] = place_scope(
            reader, scope, scope->parent == LW_NO_INDEX ? none : places[scope->parent], &counted);
        if (places[i].row == LW_NO_INDEX || places[i].is_type)
            continue;
        cli_read_row(reader, places[i].row, &scope->calls, scope->repeats, &scope->time);
        figures_at(reader, places[i].row)->estimated |= scope->self_estimated;
    }
    free(places);
}
