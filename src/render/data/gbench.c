/* Google Benchmark's JSON, for its compare.py and the dashboards that read it. */
#include "render/data/exports.h"

#include "render/data/json_object.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_REPETITIONS = 100, /* More runs are averaged in consecutive batches. */
    LONGEST_NAME = 4096
};

/* Times are those of one call. */
struct family {
    char name[LONGEST_NAME];
    const double *wall_ns, *cpu_ns; /* For each run. `cpu_ns` may be null. */
    size_t runs;
    uint64_t calls_per_run;
    double cores, items;
    bool has_failures;
    const char *bound; /* Which time is a lower bound, or null. */
};

struct list {
    struct lw_json json;
    size_t families;
};

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

/* The format has no unknown: without a CPU time, the label says that the wall time stands in. */
static void put_repetition(struct list *list, const struct family *family, size_t index,
                           size_t repetitions)
{
    size_t from = family->runs * index / repetitions;
    size_t runs = family->runs * (index + 1) / repetitions - from;
    double wall_ns = mean_of(family->wall_ns + from, runs);
    double cpu_ns = family->cpu_ns ? mean_of(family->cpu_ns + from, runs) : NAN;
    const char *label = NULL;
    if (!isfinite(cpu_ns)) {
        bool has_cores = isfinite(family->cores);
        cpu_ns = has_cores ? wall_ns * family->cores : wall_ns;
        label = has_cores ? "cpu_time is estimated from the phase's mean CPU use"
                          : "cpu_time was not measured, and repeats real_time";
    }
    struct object row;
    begin_object(&row, &list->json);
    lw_json_string(member(&row, "name"), family->name);
    lw_json_unsigned(member(&row, "family_index"), list->families);
    lw_json_unsigned(member(&row, "per_family_instance_index"), 0);
    lw_json_string(member(&row, "run_name"), family->name);
    lw_json_string(member(&row, "run_type"), "iteration");
    lw_json_unsigned(member(&row, "repetitions"), repetitions);
    lw_json_unsigned(member(&row, "repetition_index"), index);
    lw_json_unsigned(member(&row, "threads"), 1);
    lw_json_unsigned(member(&row, "iterations"), runs * family->calls_per_run);
    lw_json_real(member(&row, "real_time"), wall_ns);
    lw_json_real(member(&row, "cpu_time"), cpu_ns);
    lw_json_string(member(&row, "time_unit"), "ns");
    if (family->items > 0 && wall_ns > 0)
        lw_json_real(member(&row, "items_per_second"), family->items * 1e9 / wall_ns);
    if (family->has_failures) {
        lw_json_bool(member(&row, "error_occurred"), true);
        lw_json_string(member(&row, "error_message"),
                       "some runs exited with a status other than 0");
    }
    char labels[160];
    snprintf(labels, sizeof labels, "%s%s%s", family->bound ? family->bound : "",
             family->bound && label ? "; " : "", label ? label : "");
    if (*labels)
        lw_json_string(member(&row, "label"), labels);
    end_object(&row);
}

static void put_family(struct list *list, const struct family *family)
{
    size_t repetitions = family->runs < MOST_REPETITIONS ? family->runs : MOST_REPETITIONS;
    for (size_t i = 0; i < repetitions; i++)
        put_repetition(list, family, i, repetitions);
    list->families += repetitions > 0;
}

/* A lone candidate is left out of the names, so that `old.onnx` lines up with `new.onnx`. */
static bool has_several_candidates(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->trial_count; i++) {
        const struct lw_trial *trial = &profile->trials[i];
        if (trial->candidate_count > 1 ||
            trial->candidates->name != profile->trials->candidates->name)
            return true;
    }
    return false;
}

static void name_family(struct family *family, const char *phase, const char *candidate)
{
    snprintf(family->name, sizeof family->name, "%s%s%s", phase, candidate ? "/" : "",
             candidate ? candidate : "");
}

static void put_trials(struct list *list, const struct lapwing_profile *profile, bool named)
{
    for (size_t at = 0; at < profile->trial_count; at++) {
        for (size_t i = 0; i < profile->trials[at].candidate_count; i++) {
            const struct lw_candidate *candidate = &profile->trials[at].candidates[i];
            struct family family = {.wall_ns = candidate->runs.wall_ns,
                                    .cpu_ns = candidate->runs.cpu_ns,
                                    .runs = candidate->runs.count,
                                    .calls_per_run = candidate->calls_per_run,
                                    .cores = NAN,
                                    .items = candidate->items,
                                    .has_failures = candidate->failed_runs > 0};
            const struct lw_trial *trial = &profile->trials[at];
            bool is_titled = trial->name && strcmp(trial->kind, "callbacks") == 0;
            name_family(&family, is_titled ? trial->name : "execute",
                        named ? candidate->name : NULL);
            put_family(list, &family);
        }
    }
}

static void put_phase(struct list *list, const struct lw_phase *phase, bool named)
{
    double *wall_ns = malloc((phase->kept_runs + 1) * sizeof *wall_ns);
    if (!wall_ns) {
        lw_buffer_fail(list->json.out, LAPWING_ERROR_MEMORY);
        return;
    }
    for (size_t i = 0; i < phase->kept_runs; i++)
        wall_ns[i] = (double)phase->run_ns[i];
    struct family family = {.wall_ns = wall_ns,
                            .runs = phase->kept_runs,
                            .calls_per_run = 1,
                            .cores = phase->cpu_cores.value};
    name_family(&family, phase->name, named ? phase->candidate : NULL);
    put_family(list, &family);
    free(wall_ns);
}

static struct family family_of_program(const struct lw_usage *usage, const double *wall_ns,
                                       const double *cpu_ns)
{
    struct family family = {
        .name = "wall", .wall_ns = wall_ns, .cpu_ns = cpu_ns, .calls_per_run = 1, .cores = NAN};
    if (usage->wall_is_lower_bound)
        family.bound = "real_time and cpu_time are lower bounds";
    else if (usage->cpu_is_lower_bound)
        family.bound = "cpu_time is a lower bound";
    return family;
}

static void put_whole_run(struct list *list, const struct lw_usage *usage)
{
    double cpu_ns = usage->wall_ns.value * usage->cpu_cores.value;
    struct family family = family_of_program(usage, &usage->wall_ns.value, &cpu_ns);
    family.runs = isfinite(usage->wall_ns.value) ? 1 : 0;
    put_family(list, &family);
}

/* Without phases, each repeat of the whole program is a repetition. */
static void put_program(struct list *list, const struct lapwing_profile *profile)
{
    const struct lw_usage *usage = &profile->usage;
    struct lw_repeats repeats = profile->repeats;
    if (repeats.count < 2) {
        put_whole_run(list, usage);
        return;
    }
    double *times = malloc(2 * repeats.count * sizeof *times);
    if (!times) {
        lw_buffer_fail(list->json.out, LAPWING_ERROR_MEMORY);
        return;
    }
    struct family family = family_of_program(usage, times, times + repeats.count);
    for (size_t i = 0; i < repeats.count; i++) {
        times[family.runs] = repeats.list[i].time_ns;
        times[repeats.count + family.runs] = repeats.list[i].cpu_ns;
        family.runs += isfinite(repeats.list[i].time_ns) != 0;
    }
    put_family(list, &family);
    free(times);
}

static void put_context(struct object *top, const struct lapwing_profile *profile)
{
    struct object context;
    begin_object(&context, member(top, "context"));
    const struct lw_trial *trial = profile->trial_count ? profile->trials : NULL;
    double started_ns = fmin(profile->started_ns, trial ? trial->started_ns : NAN);
    time_t seconds = fabs(started_ns) < 0x1p63 ? (time_t)(started_ns / 1e9) : 0;
    struct tm utc;
    char date[64];
    if (seconds && !profile->is_undated && gmtime_r(&seconds, &utc) &&
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S+00:00", &utc))
        lw_json_string(member(&context, "date"), date);
    if (trial || profile->process_count)
        lw_json_string(member(&context, "host_name"),
                       trial ? trial->host : profile->processes->host);
    if (profile->process_count)
        lw_json_string(member(&context, "executable"), profile->processes->command);
    if (trial && isfinite(trial->cpus.value))
        lw_json_rounded(member(&context, "num_cpus"), trial->cpus.value);
    lw_json_unsigned(member(&context, "json_schema_version"), 1);
    end_object(&context);
}

int lw_render_gbench(const struct lapwing_profile *profile, const struct lw_render_options *options,
                     FILE *stream)
{
    (void)options;
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct list list = {.json = {.out = &out, .broken_depth = 2}};
    struct object top;
    begin_object(&top, &list.json);
    put_context(&top, profile);
    lw_json_open(member(&top, "benchmarks"), '[');
    bool named = has_several_candidates(profile);
    put_trials(&list, profile, named);
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct lw_phase *phase = &profile->phases[i];
        bool is_trials =
            phase->candidate && profile->trial_count && !strcmp(phase->name, "execute");
        if (!is_trials && strcmp(phase->name, "warmup") != 0)
            put_phase(&list, phase, named);
    }
    if (list.families == 0)
        put_program(&list, profile);
    lw_json_close(&list.json, ']');
    end_object(&top);
    lw_write_char(&out, '\n');
    return lw_buffer_finish(&out);
}
