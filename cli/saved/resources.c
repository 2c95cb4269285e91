/* Phases, polled series and GPUs. */
#include "cli/saved/reader.h"

#include "profile/gpu_label.h"

#include <math.h>

static void read_runs(struct saved_reader *reader, const struct json_value *row,
                      struct lw_phase *phase)
{
    const struct json_value *runs = saved_array(reader, row, "run_ns");
    phase->run_ns = saved_allocate(reader, json_length(runs), sizeof *phase->run_ns);
    for (size_t i = 0; phase->run_ns && i < json_length(runs); i++) {
        int64_t ns = saved_integer_of(reader, json_item(runs, i), "run_ns", 0);
        if (ns >= 0)
            phase->run_ns[phase->kept_runs++] = ns;
    }
    if (phase->runs < phase->kept_runs)
        phase->runs = phase->kept_runs;
}

static bool was_wanted(const struct json_value *row, const char *key)
{
    return json_member(row, key) && !saved_is_null_because(row, key, LW_UNWANTED_LEVEL_REASON);
}

void saved_read_phase(struct saved_reader *reader, const struct json_value *row)
{
#define MEMBER(key, field) SAVED_MEMBER(key, lw_phase, field, 0)
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_phase, name, SAVED_REQUIRED),
        SAVED_MEMBER("candidate", lw_phase, candidate, SAVED_OR_NULL),
        MEMBER("runs", runs),
        MEMBER("failed", failed),
        MEMBER("total_ns", time.total),
        MEMBER("first_ns", time.first),
        MEMBER("min_ns", time.min),
        MEMBER("mean_ns", time.mean),
        MEMBER("geomean_ns", time.geomean),
        MEMBER("p50_ns", time.p50),
        MEMBER("p90_ns", time.p90),
        MEMBER("p99_ns", time.p99),
        MEMBER("max_ns", time.max),
        MEMBER("cpu_cores", cpu_cores),
        MEMBER("start_rss_bytes", start_rss),
        MEMBER("end_rss_bytes", end_rss),
        MEMBER("peak_rss_bytes", peak_rss),
        MEMBER("start_hwm_bytes", hwm.start),
        MEMBER("end_hwm_bytes", hwm.end),
        MEMBER("end_hwm_bytes", hwm.peak),
        MEMBER("start_pss_bytes", pss.start),
        MEMBER("end_pss_bytes", pss.end),
        MEMBER("peak_pss_bytes", pss.peak),
        MEMBER("start_gpu_bytes", gpu.start),
        MEMBER("end_gpu_bytes", gpu.end),
        MEMBER("peak_gpu_bytes", gpu.peak),
        MEMBER("pss_estimated", pss_is_estimated)};
#undef MEMBER
    static const char *const methods[] = {[LAPWING_PEAK_UNKNOWN] = "unknown",
                                          [LAPWING_PEAK_SAMPLED] = "sampled",
                                          [LAPWING_PEAK_EXACT] = "exact"};
    struct lw_phase *phase =
        SAVED_PUSH(reader, reader->profile->phases, reader->profile->phase_count);
    if (!phase)
        return;
    SAVED_FILL(reader, row, phase, members);
    phase->peak_rss_method =
        SAVED_CHOICE(reader, row, "peak_rss_method", methods, LAPWING_PEAK_UNKNOWN);
    phase->of_trial =
        phase->candidate && saved_is_null_because(row, "start_rss_bytes", LW_TRIAL_LEVEL_REASON);
    phase->hwm.wanted = !phase->of_trial && was_wanted(row, "end_hwm_bytes");
    phase->pss.wanted = !phase->of_trial && was_wanted(row, "end_pss_bytes");
    phase->gpu.wanted = !phase->of_trial && was_wanted(row, "end_gpu_bytes");
    phase->started_ns = NAN;
    read_runs(reader, row, phase);
    phase->repeats = saved_read_repeats(reader, row, SAVED_OF_PHASES);
}

static void read_points(struct saved_reader *reader, const struct json_value *points,
                        struct lw_series *series)
{
    const char *key = "points";
    int64_t end_ns = INT64_MIN;
    series->points = saved_allocate(reader, json_length(points), sizeof *series->points);
    for (size_t i = 0; series->points && i < json_length(points); i++) {
        const struct json_value *point = json_item(points, i);
        struct lw_point *kept = &series->points[series->point_count++];
        *kept = (struct lw_point){
            saved_integer_of(reader, json_item(point, 0), key, SAVED_REQUIRED | SAVED_SIGNED),
            saved_integer_of(reader, json_item(point, 1), key, SAVED_REQUIRED),
            saved_number_of(reader, json_item(point, 2), key, SAVED_REQUIRED),
            saved_number_of(reader, json_item(point, 3), key, SAVED_REQUIRED)};
        if (kept->end_ns < end_ns)
            saved_refuse(reader, key, "in the order of time");
        end_ns = kept->end_ns;
    }
    if (!series->point_count)
        saved_refuse(reader, key, "an array of at least one point");
}

void saved_read_series(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_series, name, SAVED_REQUIRED),
        SAVED_MEMBER("unit", lw_series, unit, SAVED_REQUIRED),
        SAVED_MEMBER("gpu_uuid", lw_series, gpu_uuid, SAVED_OR_NULL),
        SAVED_MEMBER("samples", lw_series, readings, 0),
        SAVED_MEMBER("estimated", lw_series, is_estimated, 0),
        SAVED_MEMBER("mean", lw_series, mean, SAVED_REQUIRED),
        SAVED_MEMBER("peak", lw_series, peak, SAVED_REQUIRED)};
    static const char *const pollers[] = {"launcher", "monitor"};
    struct lapwing_profile *profile = reader->profile;
    struct lw_series *series = SAVED_PUSH(reader, profile->series, profile->series_count);
    if (!series)
        return;
    SAVED_FILL(reader, row, series, members);
    series->beside =
        saved_index(reader, row, "process", profile->process_count, "the index of a process");
    series->process =
        SAVED_CHOICE(reader, row, "sampler", pollers, 0) ? series->beside : LW_NO_INDEX;
    read_points(reader, saved_array(reader, row, "points"), series);
}

void saved_read_gpu(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("uuid", lw_gpu, uuid, 0), SAVED_MEMBER("name", lw_gpu, name, 0),
        SAVED_MEMBER("host", lw_gpu, host, 0), SAVED_MEMBER("index", lw_gpu, index, SAVED_OR_ZERO),
        SAVED_MEMBER("mig_index", lw_gpu, instance, 0)};
    if (saved_flag(reader, row, "traced")) {
        saved_read_device(reader, row);
        return;
    }
    struct lw_gpu *gpu = SAVED_PUSH(reader, reader->profile->gpus, reader->profile->gpu_count);
    if (!gpu)
        return;
    SAVED_FILL(reader, row, gpu, members);
    saved_fill_figures(reader, row, gpu, lw_gpu_figures);
}

static size_t uuid_length_beside(const struct lw_gpu *gpu, const struct lw_gpu *other)
{
    bool is_twin =
        other->host == gpu->host && other->index == gpu->index && other->instance == gpu->instance;
    return is_twin ? lw_gpu_uuid_length(gpu->uuid, other->uuid) : 0;
}

void saved_label_gpus(struct saved_reader *reader)
{
    size_t count = reader->profile->gpu_count;
    for (size_t i = 0; i < count; i++) {
        struct lw_gpu *gpu = &reader->profile->gpus[i];
        size_t before = i > 0 ? uuid_length_beside(gpu, gpu - 1) : 0;
        size_t after = i + 1 < count ? uuid_length_beside(gpu, gpu + 1) : 0;
        struct lw_gpu_label label =
            lw_gpu_label(gpu->index, gpu->instance, gpu->uuid, before > after ? before : after);
        gpu->label = lw_builder_text(&reader->builder, label.text, sizeof label.text);
    }
}
