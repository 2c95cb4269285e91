/* JSON as a tree of values. */
#ifndef LW_CLI_JSON_TREE_H
#define LW_CLI_JSON_TREE_H

#include "cli/json/stream.h"

#include <stdbool.h>

enum json_type {
    JSON_NULL,
    JSON_FALSE,
    JSON_TRUE,
    JSON_INTEGER, /* Written as one, and within 64 bits. Any other number is real. */
    JSON_REAL,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
};

struct json_value {
    enum json_type type;
    uint32_t size; /* Of the text, or of the items. */
    union {
        int64_t integer;
        double real;
        char *text;
        struct json_value *items; /* An object's are keys and values in turn, sorted by key. */
    };
};

/* Offered each item of each array in the outer object, with that array's key and the bytes that the
 * item took in the text. True leaves the item out of the tree. */
typedef bool json_row_taker(void *context, const char *key, const struct json_value *row,
                            uint64_t bytes);

/* Refuses a repeated key, a NUL in a string and a number that no double holds. The text must be
 * under 4 GiB. Free `root` with json_free however it ends. */
enum json_end json_tree_read(struct json_stream *stream, json_row_taker *take, void *context,
                             struct json_value *root);
void json_free(struct json_value *value);

/* All of these take a null pointer or a value of another type, and then give null or zero. */

static inline bool json_is(const struct json_value *value, enum json_type type)
{
    return value && value->type == type;
}

static inline bool json_is_number(const struct json_value *value)
{
    return json_is(value, JSON_INTEGER) || json_is(value, JSON_REAL);
}

static inline double json_number(const struct json_value *value)
{
    if (json_is(value, JSON_INTEGER))
        return (double)value->integer;
    return json_is(value, JSON_REAL) ? value->real : 0;
}

static inline const char *json_text(const struct json_value *value)
{
    return json_is(value, JSON_STRING) ? value->text : NULL;
}

static inline size_t json_length(const struct json_value *array)
{
    return json_is(array, JSON_ARRAY) ? array->size : 0;
}

static inline const struct json_value *json_item(const struct json_value *array, size_t index)
{
    return index < json_length(array) ? &array->items[index] : NULL;
}

const struct json_value *json_member(const struct json_value *object, const char *key);

#endif
