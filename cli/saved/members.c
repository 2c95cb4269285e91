/* A report's members, checked as they are read. */
#include "cli/saved/reader.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_AMOUNT 1e30 /* So that no sum or square overflows. */

void saved_refuse(struct saved_reader *reader, const char *key, const char *wanted)
{
    if (reader->bad_key)
        return;
    reader->bad_key = key;
    reader->wanted = wanted;
}

void *saved_allocate(struct saved_reader *reader, size_t count, size_t item_bytes)
{
    void *items = calloc(count ? count : 1, item_bytes);
    reader->builder.out_of_memory |= !items;
    return items;
}

static bool is_absent(const struct json_value *value)
{
    return !value || json_is(value, JSON_NULL);
}

double saved_number_of(struct saved_reader *reader, const struct json_value *value, const char *key,
                       unsigned flags)
{
    double number = json_number(value);
    bool is_signed = flags & SAVED_SIGNED;
    if (json_is_number(value) && (is_signed || (number >= 0 && number <= LARGEST_AMOUNT)))
        return number;
    if (!is_absent(value) || flags & SAVED_REQUIRED)
        saved_refuse(reader, key, is_signed ? "a number" : "a number from 0 to 1e30");
    return flags & (SAVED_OR_ZERO | SAVED_REQUIRED) ? 0 : NAN;
}

int64_t saved_integer_of(struct saved_reader *reader, const struct json_value *value,
                         const char *key, unsigned flags)
{
    double number = saved_number_of(reader, value, key, flags);
    if (isnan(number))
        return -1;
    if (json_is(value, JSON_INTEGER) && number != 0)
        return value->integer;
    return fabs(number) < 0x1p63 ? llround(number) : number > 0 ? INT64_MAX : -INT64_MAX;
}

double saved_number(struct saved_reader *reader, const struct json_value *object, const char *key)
{
    return saved_number_of(reader, json_member(object, key), key, 0);
}

uint64_t saved_count(struct saved_reader *reader, const struct json_value *object, const char *key)
{
    const struct json_value *value = json_member(object, key);
    double number = saved_number_of(reader, value, key, SAVED_OR_ZERO);
    if (number >= 0x1p63 && !json_is(value, JSON_INTEGER))
        return number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
    return (uint64_t)saved_integer_of(reader, value, key, SAVED_OR_ZERO);
}

static const struct json_value *of_type(struct saved_reader *reader,
                                        const struct json_value *object, const char *key,
                                        enum json_type type, const char *wanted)
{
    const struct json_value *value = json_member(object, key);
    if (is_absent(value))
        return NULL;
    if (value->type == type)
        return value;
    saved_refuse(reader, key, wanted);
    return NULL;
}

bool saved_flag(struct saved_reader *reader, const struct json_value *object, const char *key)
{
    return !json_is(json_member(object, key), JSON_FALSE) &&
           of_type(reader, object, key, JSON_TRUE, "true or false");
}

const char *saved_text(struct saved_reader *reader, const struct json_value *object,
                       const char *key, unsigned flags)
{
    const char *text = json_text(of_type(reader, object, key, JSON_STRING, "a string"));
    if (!text && flags & SAVED_REQUIRED)
        saved_refuse(reader, key, "a string");
    if (!text && flags & SAVED_OR_NULL)
        return NULL;
    text = text ? text : "";
    if (reader->is_late)
        return flags & SAVED_DETAIL ? lw_builder_detail(&reader->builder, text, SIZE_MAX)
                                    : lw_builder_text(&reader->builder, text, SIZE_MAX);
    const char *kept = lw_strings_keep(&reader->early, text, SIZE_MAX);
    reader->builder.out_of_memory |= !kept;
    return kept;
}

void saved_settle_name(struct saved_reader *reader, const char **name)
{
    if (*name)
        *name = lw_builder_text(&reader->builder, *name, SIZE_MAX);
}

const struct json_value *saved_object(struct saved_reader *reader, const struct json_value *object,
                                      const char *key)
{
    return of_type(reader, object, key, JSON_OBJECT, "an object");
}

const struct json_value *saved_array(struct saved_reader *reader, const struct json_value *object,
                                     const char *key)
{
    return of_type(reader, object, key, JSON_ARRAY, "an array");
}

const struct json_value *saved_objects(struct saved_reader *reader, const struct json_value *object,
                                       const char *key)
{
    const struct json_value *list = saved_array(reader, object, key);
    for (size_t i = 0; i < json_length(list); i++)
        if (!json_is(json_item(list, i), JSON_OBJECT))
            saved_refuse(reader, key, "an array of objects");
    return list;
}

uint32_t saved_index(struct saved_reader *reader, const struct json_value *object, const char *key,
                     size_t count, const char *wanted)
{
    double index = saved_number(reader, object, key);
    if (index < (double)count)
        return (uint32_t)index;
    if (!isnan(index))
        saved_refuse(reader, key, wanted);
    return LW_NO_INDEX;
}

unsigned saved_choice(struct saved_reader *reader, const struct json_value *object, const char *key,
                      const char *const *words, size_t count, unsigned absent)
{
    const char *word = json_text(of_type(reader, object, key, JSON_STRING, "a string"));
    for (unsigned i = 0; word && i < count; i++)
        if (words[i] && strcmp(word, words[i]) == 0)
            return i;
    if (word)
        saved_refuse(reader, key, "one of the words that this lapwing's report schema lists");
    return absent;
}

const char *saved_reason(struct saved_reader *reader, const struct json_value *object,
                         const char *key)
{
    return saved_text(reader, saved_object(reader, object, "unknown"), key,
                      SAVED_OR_NULL | SAVED_DETAIL);
}

bool saved_is_null_because(const struct json_value *row, const char *key, const char *reason)
{
    const char *given = json_text(json_member(json_member(row, "unknown"), key));
    return given && strcmp(given, reason) == 0;
}

static struct lw_figure read_figure(struct saved_reader *reader, const struct json_value *object,
                                    const char *key)
{
    double value = saved_number(reader, object, key);
    const char *reason = isnan(value) ? saved_reason(reader, object, key) : NULL;
    return (struct lw_figure){value, isnan(value) && !reason ? "the saved report does not have it"
                                                             : reason};
}

static void fill_member(struct saved_reader *reader, const struct json_value *object, void *field,
                        const struct saved_member *member)
{
    const char *key = member->key;
    switch (member->type) {
    case SAVED_DOUBLE:
        *(double *)field = saved_number_of(reader, json_member(object, key), key, member->flags);
        break;
    case SAVED_FIGURE:
        *(struct lw_figure *)field = read_figure(reader, object, key);
        break;
    case SAVED_UINT64:
        *(uint64_t *)field = saved_count(reader, object, key);
        break;
    case SAVED_UINT32:
        *(uint32_t *)field = (uint32_t)fmin((double)saved_count(reader, object, key), UINT32_MAX);
        break;
    case SAVED_INT64:
        *(int64_t *)field = saved_integer_of(reader, json_member(object, key), key, member->flags);
        break;
    case SAVED_INT:
        *(int *)field = (int)fmin(
            (double)saved_integer_of(reader, json_member(object, key), key, member->flags),
            INT_MAX);
        break;
    case SAVED_BOOL:
        *(bool *)field = saved_flag(reader, object, key);
        break;
    case SAVED_STRING:
        *(const char **)field = saved_text(reader, object, key, member->flags);
        break;
    }
}

void saved_fill(struct saved_reader *reader, const struct json_value *object, void *into,
                const struct saved_member *members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fill_member(reader, object, (char *)into + members[i].offset, &members[i]);
}

void saved_fill_figures(struct saved_reader *reader, const struct json_value *object, void *into,
                        const struct lw_figure_spec *table)
{
    static const enum saved_type types[] = {[LW_STORED_AS_FIGURE] = SAVED_FIGURE,
                                            [LW_STORED_AS_DOUBLE] = SAVED_DOUBLE,
                                            [LW_STORED_AS_UINT64] = SAVED_UINT64,
                                            [LW_STORED_AS_BOOL] = SAVED_BOOL};
    for (const struct lw_figure_spec *spec = table; spec->key; spec++) {
        struct saved_member member = {spec->key, spec->offset, types[spec->storage], 0};
        if (spec->storage != LW_NOT_STORED)
            saved_fill(reader, object, into, &member, 1);
    }
}
