/* The JSON report's benchmarks, and its comparison. */
#include "render/data/json.h"

static void put_comparison(struct object *parent, const struct lw_trial *trial, size_t index)
{
    struct lw_json *json = member(parent, "comparison");
    if (!trial || index == 0) {
        lw_json_null(json);
        return;
    }
    struct lw_fields fields = {0};
    lw_fields_text(&fields, "benchmark", trial->name);
    lw_fields_text(&fields, "candidate", trial->candidates[index].name);
    lw_fields_of_ratio(&fields, trial, &trial->candidates[index]);
    struct object object;
    begin_object(&object, json);
    put_fields(&object, &fields);
    end_object(&object);
}

static void put_values(struct object *object, const char *key, const double *values, size_t count,
                       size_t stride)
{
    lw_json_open(member(object, key), '[');
    for (size_t i = 0; i < count; i += stride)
        lw_json_real(object->json, values[i]);
    lw_json_close(object->json, ']');
}

static void put_endings(struct object *object, const struct lw_candidate *candidate)
{
    lw_json_unsigned(member(object, "abrupt_runs"), candidate->abrupt_runs);
    lw_json_unsigned(member(object, "unclean_runs"), candidate->unclean_runs);
    lw_json_bool(member(object, "abrupt_runs_lack_calls"), candidate->abrupt_runs_lack_calls);
    lw_json_open(member(object, "worker_statuses"), '[');
    for (unsigned status = 0; status <= UINT8_MAX; status++)
        if (candidate->worker_statuses[status])
            lw_json_unsigned(object->json, status);
    lw_json_close(object->json, ']');
}

static void put_candidate(struct lw_json *json, const struct lw_trial *trial, size_t index,
                          size_t most_runs)
{
    size_t stride = lw_json_run_stride(most_runs, trial->candidates[0].runs.count);
    const struct lw_run_series *runs = &trial->candidates[index].runs;
    struct lw_fields fields = {0};
    lw_fields_of_candidate(&fields, &trial->candidates[index]);
    lw_fields_text(&fields, "label", trial->candidates[index].label);
    lw_fields_of_failures(&fields, &trial->candidates[index]);
    struct object object;
    begin_object(&object, json);
    put_fields(&object, &fields);
    put_comparison(&object, trial, index);
    put_run_stride(&object, stride);
    put_values(&object, "run_ns", runs->wall_ns, runs->count, stride);
    put_values(&object, "run_cpu_ns", runs->cpu_ns, runs->count, stride);
    put_values(&object, "run_peak_rss_bytes", runs->peak_rss, runs->count, stride);
    if (trial->candidates[index].has_statuses)
        put_values(&object, "run_exit_status", runs->statuses, runs->count, stride);
    lw_json_open(member(&object, "run_blocks"), '[');
    for (size_t i = 0; i < runs->count; i += stride)
        lw_json_unsigned(json, runs->blocks[i]);
    lw_json_close(json, ']');
    if (trial->candidates[index].tokens)
        lw_json_put_tokens(&object, &trial->candidates[index], index == 0, !most_runs);
    if (trial->collects)
        put_endings(&object, &trial->candidates[index]);
    if (trial->collects && !most_runs) /* A page has no use for them. */
        lw_json_put_collected(&object, &trial->candidates[index]);
    end_object(&object);
}

void lw_json_put_trials(struct object *top, const struct lw_json_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    struct lw_json *json = member(top, "benchmarks");
    lw_json_open(json, '[');
    for (size_t at = 0; at < profile->trial_count; at++) {
        const struct lw_trial *trial = &profile->trials[at];
        struct lw_fields fields = {0};
        lw_fields_of_trial(&fields, trial);
        struct object object;
        begin_object(&object, json);
        put_fields(&object, &fields);
        lw_json_bool(member(&object, "collects"), trial->collects);
        lw_json_open(member(&object, "candidates"), '[');
        for (size_t i = 0; i < trial->candidate_count; i++)
            put_candidate(json, trial, i, report->most_runs);
        lw_json_close(json, ']');
        end_object(&object);
    }
    lw_json_close(json, ']');
    put_comparison(top, lw_profile_comparison(profile), 1);
}
