/* Objects of the JSON report, each of which ends with the reasons for its nulls. */
#ifndef LW_RENDER_DATA_JSON_OBJECT_H
#define LW_RENDER_DATA_JSON_OBJECT_H

#include "render/data/fields.h"
#include "render/document/json_encoder.h"

/* An object being written, with the reasons for its nulls so far. */
struct object {
    struct lw_json *json;
    struct {
        const char *key, *reason;
    } unknown[LW_MOST_FIELDS];
    size_t unknown_count;
};

static inline void begin_object(struct object *object, struct lw_json *json)
{
    object->json = json;
    object->unknown_count = 0;
    lw_json_open(json, '{');
}

static inline struct lw_json *member(struct object *object, const char *key)
{
    lw_json_key(object->json, key);
    return object->json;
}

static inline void end_object(struct object *object)
{
    if (object->unknown_count > 0) {
        lw_json_open(member(object, "unknown"), '{');
        for (size_t i = 0; i < object->unknown_count; i++)
            lw_json_string(member(object, object->unknown[i].key), object->unknown[i].reason);
        lw_json_close(object->json, '}');
    }
    lw_json_close(object->json, '}');
}

static inline void put_unknown(struct object *object, const char *key, const char *reason)
{
    lw_json_null(member(object, key));
    if (object->unknown_count == LW_MOST_FIELDS)
        return;
    object->unknown[object->unknown_count].key = key;
    object->unknown[object->unknown_count++].reason = reason;
}

static inline void put_fields(struct object *object, const struct lw_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        const struct lw_field *field = &fields->list[i];
        if (field->type == LW_FIELD_NONE && field->text) {
            put_unknown(object, field->key, field->text);
        } else if (field->type == LW_FIELD_NONE || field->type == LW_FIELD_TEXT) {
            lw_json_string(member(object, field->key), field->text);
        } else {
            lw_json_begin_member(member(object, field->key));
            lw_field_write_figure(object->json->out, field);
        }
    }
}

static inline size_t lw_json_run_stride(size_t most_runs, size_t runs)
{
    return most_runs > 0 && runs > most_runs ? (runs - 1) / most_runs + 1 : 1;
}

static inline void put_run_stride(struct object *object, size_t stride)
{
    if (stride > 1)
        lw_json_unsigned(member(object, "run_stride"), stride);
}

enum lw_repeats_of {
    LW_REPEATS_OF_USAGE,
    LW_REPEATS_OF_PHASE,
    LW_REPEATS_OF_SCOPE,
    LW_REPEATS_OF_DURATIONS,
    LW_REPEATS_OF_VALUES
};

/* json_spread.c: `histogram`, `calls` if there are any, and `repeats` if there are several. */
void lw_json_put_calls(struct object *parent, const struct lw_calls *calls, enum lw_repeats_of of);
void lw_json_put_histogram(struct object *object, const struct lw_summary *time);
void lw_json_put_repeats(struct object *parent, struct lw_repeats repeats, enum lw_repeats_of of);

/* json_ranks.c: in a job a scope's `over_ranks`, and the report's `ranks`. */
void lw_json_put_over_ranks(struct object *scope, const struct lw_over_ranks *over,
                            size_t rank_count);
void lw_json_put_ranks(struct object *top, const struct lapwing_profile *profile);

/* json_models.c: `outputs` and `operators`. */
void lw_json_put_models(struct object *top, const struct lapwing_profile *profile);

/* json_barriers.c: `barriers`. */
void lw_json_put_barriers(struct object *top, const struct lapwing_profile *profile,
                          const lapwing_report_options *asked);

/* json_collected.c: a candidate's `collected`. */
void lw_json_put_collected(struct object *parent, const struct lw_candidate *candidate);

/* json_trials.c: `benchmarks` and `comparison`. */
void lw_json_put_trials(struct object *top, const struct lapwing_profile *profile,
                        size_t most_runs);

#endif
