/* Objects of the JSON report, each of which ends with the reasons for its nulls. */
#ifndef LW_RENDER_DATA_JSON_OBJECT_H
#define LW_RENDER_DATA_JSON_OBJECT_H

#include "render/data/fields.h"
#include "render/document/json_encoder.h"

#include <math.h>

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

static inline void put_rounded(struct object *object, const char *key, double value,
                               const char *reason)
{
    if (isfinite(value))
        lw_json_rounded(member(object, key), value);
    else
        put_unknown(object, key, reason);
}

static inline void put_real(struct object *object, const char *key, double value,
                            const char *reason)
{
    if (isfinite(value))
        lw_json_real(member(object, key), value);
    else
        put_unknown(object, key, reason);
}

/* A null with no reason: the key does not apply. */
static inline void put_if(struct object *object, const char *key, bool applies, int64_t value)
{
    if (applies)
        lw_json_signed(member(object, key), value);
    else
        lw_json_null(member(object, key));
}

static inline void put_object(struct lw_json *json, const struct lw_fields *fields)
{
    struct object object;
    begin_object(&object, json);
    put_fields(&object, fields);
    end_object(&object);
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

#endif
