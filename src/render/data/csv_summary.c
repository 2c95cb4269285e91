/* A row for each candidate, so that the rows of many benchmarks can be stacked under one line of
 * titles. */
#include "render/data/csv.h"

#include <math.h>
#include <string.h>

enum {
    VERDICT_AND_RATIO = 2 /* The first fields of a comparison. */
};

enum part {
    TITLES,
    CELLS,
    REASONS
};

struct row {
    struct lw_buffer *out;
    enum part part;
    const char *candidate; /* Null for the phases outside any benchmark. */
    bool has_reason;
};

/* A model has these columns even for a phase that it did not run. */
static const char *const model_phases[] = {"load", "prepare", "warmup", "execute"};
#define MODEL_PHASES (sizeof model_phases / sizeof *model_phases)

static const char *const phase_keys[] = {
    "runs",           "total_ns",      "first_ns",      "min_ns",        "mean_ns",
    "p50_ns",         "p99_ns",        "max_ns",        "cpu_cores",     "end_rss_bytes",
    "peak_rss_bytes", "end_hwm_bytes", "end_pss_bytes", "peak_pss_bytes"};

static void put_title(struct row *row, const char *phase, const char *key)
{
    if (phase) {
        lw_csv_write_inside_quotes(row->out, phase, true);
        lw_write_char(row->out, '_');
    }
    lw_write_text(row->out, key);
}

static void put_reason(struct row *row, const char *phase, const struct lw_field *field)
{
    if (field->type != LW_FIELD_NONE || !field->text)
        return;
    lw_write_text(row->out, row->has_reason ? "; " : "\"");
    row->has_reason = true;
    put_title(row, phase, field->key);
    lw_write_text(row->out, ": ");
    lw_csv_write_inside_quotes(row->out, field->text, false);
}

static bool is_plain(const char *name)
{
    return !name || !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

static void put(struct row *row, const char *phase, const struct lw_field *field)
{
    if (row->part == REASONS) {
        put_reason(row, phase, field);
        return;
    }
    bool is_quoted = row->part == TITLES ? !is_plain(phase) : field->type == LW_FIELD_TEXT;
    lw_write_text(row->out, is_quoted ? "\"" : "");
    if (row->part == TITLES)
        put_title(row, phase, field->key);
    else if (field->type == LW_FIELD_TEXT)
        lw_csv_write_inside_quotes(row->out, field->text, true);
    else
        lw_field_write_figure(row->out, field);
    lw_write_text(row->out, is_quoted ? "\"," : ",");
}

/* A null `phase` gives empty cells. */
static void put_phase(struct row *row, const char *name, const struct lw_phase *phase)
{
    struct lw_fields fields = {0};
    if (phase)
        lw_fields_of_phase(&fields, phase);
    for (size_t i = 0; i < sizeof phase_keys / sizeof *phase_keys; i++) {
        struct lw_field field = {.key = phase_keys[i], .type = LW_FIELD_NONE};
        for (size_t at = 0; at < fields.count; at++)
            if (strcmp(fields.list[at].key, field.key) == 0)
                field = fields.list[at];
        put(row, name, &field);
    }
}

/* With `anywhere`, the first of that name whoever's it is. */
static const struct lw_phase *find_phase(const struct lapwing_profile *profile, const char *name,
                                         const char *candidate, bool anywhere)
{
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct lw_phase *phase = &profile->phases[i];
        if (strcmp(phase->name, name) == 0 && (anywhere || phase->candidate == candidate))
            return phase;
    }
    return NULL;
}

static const char *find_fact(const struct lapwing_profile *profile, const char *key,
                             const char *candidate)
{
    for (size_t i = 0; i < profile->fact_count; i++) {
        const struct lw_fact *fact = &profile->facts[i];
        if (strcmp(fact->key, key) == 0 && (!fact->candidate || fact->candidate == candidate))
            return fact->value;
    }
    return NULL;
}

static bool has_model(const struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->fact_count; i++)
        if (strcmp(profile->facts[i].key, "model") == 0)
            return true;
    return false;
}

static void put_phases(struct row *row, const struct lapwing_profile *profile)
{
    size_t fixed = has_model(profile) ? MODEL_PHASES : 0;
    for (size_t i = 0; i < fixed; i++)
        put_phase(row, model_phases[i],
                  find_phase(profile, model_phases[i], row->candidate, false));
    for (size_t i = 0; i < profile->phase_count; i++) {
        const char *name = profile->phases[i].name;
        bool is_new = find_phase(profile, name, NULL, true) == &profile->phases[i];
        for (size_t j = 0; j < fixed; j++)
            is_new &= strcmp(name, model_phases[j]) != 0;
        if (is_new)
            put_phase(row, name, find_phase(profile, name, row->candidate, false));
    }
}

/* The recording's own peaks are those of its largest candidate, so each of several has its own. */
static void put_overall(struct row *row, const struct lapwing_profile *profile)
{
    struct lw_figure in_phases = {NAN, "no phase's peak is known"}, hwm = in_phases,
                     pss = in_phases;
    bool is_alone = true;
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct lw_phase *phase = &profile->phases[i];
        is_alone &= phase->candidate == row->candidate;
        if (phase->candidate != row->candidate)
            continue;
        in_phases.value = fmax(in_phases.value, phase->peak_rss.value);
        hwm.value = fmax(fmax(hwm.value, phase->hwm.end.value), in_phases.value);
        pss.value = fmax(pss.value, fmax(phase->pss.peak.value, phase->pss.end.value));
    }
    struct lw_fields fields = {0};
    lw_fields_figure(&fields, "wall_ns", &profile->usage.wall_ns);
    lw_fields_figure(&fields, "peak_rss_bytes", &in_phases);
    lw_fields_figure(&fields, "hwm_bytes", is_alone ? &profile->usage.peak_rss : &hwm);
    lw_fields_figure(&fields, "peak_pss_bytes", is_alone ? &profile->usage.peak_pss : &pss);
    lw_fields_flag(&fields, "wall_lower_bound", profile->usage.wall_is_lower_bound);
    lw_fields_flag(&fields, "cpu_lower_bound", profile->usage.cpu_is_lower_bound);
    lw_fields_flag(&fields, "pss_estimated", profile->usage.pss_is_estimated);
    for (size_t i = 0; i < fields.count; i++)
        put(row, "overall", &fields.list[i]);
}

/* Of the latest benchmark of models. */
static const struct lw_tokens *find_tokens(const struct lapwing_profile *profile, const char *name,
                                           bool *is_first)
{
    const struct lw_trial *trial = lw_profile_model_trial(profile);
    for (size_t i = 0; trial && i < trial->candidate_count; i++) {
        *is_first = i == 0;
        if (trial->candidates[i].name == name)
            return trial->candidates[i].tokens;
    }
    return NULL;
}

/* Unless they apply, only their keys count. */
static void put_fields_if(struct row *row, const char *prefix, const struct lw_fields *fields,
                          bool apply)
{
    for (size_t i = 0; i < fields->count; i++) {
        struct lw_field empty = {.key = fields->list[i].key, .type = LW_FIELD_NONE};
        put(row, prefix, apply ? &fields->list[i] : &empty);
    }
}

static void put_tokens(struct row *row, const struct lapwing_profile *profile)
{
    static const struct lw_tokens none;
    bool is_first = true;
    const struct lw_tokens *tokens = find_tokens(profile, row->candidate, &is_first);
    struct lw_fields fields = {0};
    lw_fields_of_tokens(&fields, tokens ? tokens : &none);
    put_fields_if(row, NULL, &fields, tokens);
    for (enum lw_token_measure measure = 0; measure < LW_TOKEN_MEASURES; measure++) {
        fields.count = 0;
        lw_fields_of_measure_ratio(&fields, tokens ? tokens : &none, measure);
        fields.count = VERDICT_AND_RATIO;
        put_fields_if(row, lw_measure_keys[measure], &fields, tokens && !is_first);
    }
}

static void put_predictions(struct row *row, const struct lapwing_profile *profile)
{
    static const struct lw_predictions none = {.positions = 1};
    const struct lw_predictions *found = &none;
    for (size_t i = 0; i < profile->prediction_count; i++)
        if (profile->predictions[i].candidate == row->candidate)
            found = &profile->predictions[i];
    struct lw_fields fields = {0};
    lw_fields_of_predictions(&fields, found);
    put_fields_if(row, "predictions", &fields, found != &none);
}

static void put_row(struct row *row, const struct lapwing_profile *profile)
{
    static const char *const facts[] = {"model", "backend", "provider"};
    struct lw_fields fields = {0};
    lw_fields_text(&fields, "candidate", row->candidate);
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        lw_fields_text(&fields, facts[i], find_fact(profile, facts[i], row->candidate));
    for (size_t i = 0; i < fields.count; i++)
        put(row, NULL, &fields.list[i]);
    put_phases(row, profile);
    put_overall(row, profile);
    if (has_model(profile)) {
        put_tokens(row, profile);
        put_predictions(row, profile);
    }
}

static void write_candidate(struct lw_buffer *out, const struct lapwing_profile *profile,
                            const char *candidate)
{
    put_row(&(struct row){.out = out, .part = CELLS, .candidate = candidate}, profile);
    struct row reasons = {.out = out, .part = REASONS, .candidate = candidate};
    put_row(&reasons, profile);
    lw_write_text(out, reasons.has_reason ? "\"\n" : "\n");
}

void lw_csv_write_summary(struct lw_csv *csv)
{
    struct lw_buffer *out = &csv->out;
    const struct lapwing_profile *profile = csv->profile;
    put_row(&(struct row){.out = out, .part = TITLES}, profile);
    lw_write_text(out, "unknown\n");
    if (profile->phase_count == 0)
        write_candidate(out, profile, NULL);
    for (size_t i = 0; i < profile->phase_count; i++)
        if (lw_phase_leads_candidate(profile, i))
            write_candidate(out, profile, profile->phases[i].candidate);
}
