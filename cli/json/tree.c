#include "cli/json/tree.h"

#include "cli/cli.h"

#include "base/array.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMBER_BYTES = 2 * sizeof(struct json_value)
};

struct builder {
    struct json_stream *stream;
    json_row_taker *take;
    void *context;
    uint64_t row_offset;

    /* The unfinished values, from the outside in. The first is an array that receives the root. */
    struct json_value open[1 + JSON_DEPTH_LIMIT];
    size_t depth;

    char fault[96];
    bool out_of_memory;
};

void json_free(struct json_value *value)
{
    if (value->type == JSON_STRING)
        free(value->text);
    if (value->type != JSON_ARRAY && value->type != JSON_OBJECT)
        return;
    for (size_t i = 0; i < value->size; i++)
        json_free(&value->items[i]);
    free(value->items);
}

/* By length first, which settles most pairs. */
static int compare_keys(const void *one, const void *other)
{
    const struct json_value *a = one, *b = other;
    return a->size == b->size ? memcmp(a->text, b->text, a->size) : a->size < b->size ? -1 : 1;
}

const struct json_value *json_member(const struct json_value *object, const char *key)
{
    if (!json_is(object, JSON_OBJECT) || !object->size)
        return NULL;
    struct json_value wanted = {JSON_STRING, (uint32_t)strlen(key), .text = (char *)key};
    const struct json_value *found =
        bsearch(&wanted, object->items, object->size / 2, MEMBER_BYTES, compare_keys);
    return found ? found + 1 : NULL;
}

static bool refuse(struct builder *builder, const char *fault, const char *near)
{
    snprintf(builder->fault, sizeof builder->fault, "%s '%.40s'", fault, near);
    return false;
}

static bool is_among_rows(const struct builder *builder)
{
    return builder->depth == 2 && builder->open[1].type == JSON_OBJECT &&
           builder->open[2].type == JSON_ARRAY;
}

static bool offer_row(struct builder *builder, const struct json_value *row)
{
    const struct json_value *root = &builder->open[1];
    uint64_t start = builder->row_offset;
    builder->row_offset = json_stream_offset(builder->stream);
    return builder->take(builder->context, root->items[root->size - 1].text, row,
                         builder->row_offset - start);
}

/* Takes over `value`. */
static bool add(struct builder *builder, struct json_value value)
{
    struct json_value *parent = &builder->open[builder->depth];
    if (is_among_rows(builder) && offer_row(builder, &value)) {
        json_free(&value);
        return !builder->out_of_memory;
    }
    size_t size = parent->size;
    struct json_value *item = LW_PUSH(parent->items, size);
    parent->size = (uint32_t)size;
    builder->out_of_memory |= !item;
    if (item)
        *item = value;
    else
        json_free(&value);
    return !builder->out_of_memory;
}

static int on_null(void *builder)
{
    return add(builder, (struct json_value){.type = JSON_NULL});
}

static int on_boolean(void *builder, int is_true)
{
    return add(builder, (struct json_value){.type = is_true ? JSON_TRUE : JSON_FALSE});
}

static char *copy_text(struct builder *builder, const char *text, size_t size)
{
    char *copy = strndup(text, size);
    builder->out_of_memory |= !copy;
    return copy;
}

static bool add_number(struct builder *builder, const char *text)
{
    char *end;
    errno = 0;
    int64_t integer = strtoll(text, &end, 10);
    if (!*end && !errno)
        return add(builder, (struct json_value){JSON_INTEGER, .integer = integer});
    double real = strtod(text, NULL);
    return isinf(real) ? refuse(builder, "too large a number,", text)
                       : add(builder, (struct json_value){JSON_REAL, .real = real});
}

static int on_number(void *builder, const char *text, size_t size)
{
    char *copy = copy_text(builder, text, size);
    bool is_added = copy && add_number(builder, copy);
    free(copy);
    return is_added;
}

static int on_string(void *builder, const unsigned char *text, size_t size)
{
    if (memchr(text, '\0', size))
        return refuse(builder, "a string holds", "\\u0000");
    char *copy = copy_text(builder, (const char *)text, size);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it loses track of a union's member. */
    return copy && add(builder, (struct json_value){JSON_STRING, (uint32_t)size, .text = copy});
}

static bool begin(struct builder *builder, enum json_type type)
{
    if (builder->depth == JSON_DEPTH_LIMIT)
        return false;
    builder->open[++builder->depth] = (struct json_value){type, .items = NULL};
    if (is_among_rows(builder))
        builder->row_offset = json_stream_offset(builder->stream);
    return true;
}

static int on_object(void *builder)
{
    return begin(builder, JSON_OBJECT);
}

static int on_array(void *builder)
{
    return begin(builder, JSON_ARRAY);
}

static int on_end(void *context)
{
    struct builder *builder = context;
    builder->depth--;
    return add(builder, builder->open[builder->depth + 1]);
}

static int on_object_end(void *context)
{
    struct builder *builder = context;
    struct json_value *object = &builder->open[builder->depth];
    if (object->size)
        qsort(object->items, object->size / 2, MEMBER_BYTES, compare_keys);
    for (size_t i = 2; i < object->size; i += 2)
        if (compare_keys(&object->items[i - 2], &object->items[i]) == 0)
            return refuse(builder, "the object that ends here repeats the key",
                          object->items[i].text);
    return on_end(builder);
}

enum json_end json_tree_read(struct json_stream *stream, json_row_taker *take, void *context,
                             struct json_value *root)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_string,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    struct builder builder = {stream, take, context, .open = {{JSON_ARRAY, .items = NULL}}};
    enum json_end end = json_stream_parse(stream, &callbacks, &builder);
    struct json_value *holder = &builder.open[0];
    *root = holder->size ? holder->items[--holder->size] : (struct json_value){.type = JSON_NULL};
    for (size_t i = 0; i <= builder.depth; i++)
        json_free(&builder.open[i]);
    if (builder.out_of_memory) {
        cli_fail("%s is too large for the memory", json_stream_path(stream));
        return JSON_FAILED;
    }
    return *builder.fault ? json_stream_refuse(stream, builder.fault) : end;
}
