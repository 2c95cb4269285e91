#include "json_changes.h"

#include "harness.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_tree.h>

/* yajl copies a number's text as it is, so this serves for any value. */
static void write_raw(yajl_gen out, const char *text)
{
    yajl_gen_number(out, text, strlen(text));
}

static void write_string(yajl_gen out, const char *text)
{
    yajl_gen_string(out, (const unsigned char *)text, strlen(text));
}

static void write_other_value(yajl_gen out, yajl_val old)
{
    static const char *const oddities[] = {
        "null",   "true",   "[]",        "{}",          "[[]]",
        "[{}]",   "[null]", "\"\"",      "\"execute\"", "\"\\u001b|<\\n\"",
        "0",      "1",      "-1",        "1e308",       "-1e308",
        "5e-324", "1e19",   "4294967296"};
    if (!YAJL_IS_DOUBLE(old) || choose_below(2) ||
        yajl_gen_double(out, old->u.number.d * (double)choose_below(30) / 10) != yajl_gen_status_ok)
        write_raw(out, oddities[choose_below(LENGTH(oddities))]);
}

static size_t count_children(yajl_val value)
{
    return YAJL_IS_OBJECT(value) ? value->u.object.len
                                 : (YAJL_IS_ARRAY(value) ? value->u.array.len : 0);
}

static void write_value(yajl_gen out, yajl_val value, bool has_change);

/* `key` is null in an array. */
static void write_child(yajl_gen out, const char *key, yajl_val child, bool has_change)
{
    bool is_changed = has_change && !(count_children(child) && choose_below(12));
    if (is_changed && choose_below(key ? 8 : 3) == 0)
        return;
    if (key)
        write_string(out, key);
    if (!is_changed) {
        write_value(out, child, has_change);
    } else if (!key && choose_below(2)) {
        write_value(out, child, false);
        write_value(out, child, false);
    } else {
        write_other_value(out, child);
    }
}

static void write_value(yajl_gen out, yajl_val value, bool has_change)
{
    size_t count = count_children(value);
    size_t chosen = has_change && count ? choose_below(count) : count;
    if (value->type == yajl_t_object) {
        yajl_gen_map_open(out);
        for (size_t i = 0; i < count; i++)
            write_child(out, value->u.object.keys[i], value->u.object.values[i], i == chosen);
        yajl_gen_map_close(out);
    } else if (value->type == yajl_t_array) {
        yajl_gen_array_open(out);
        for (size_t i = 0; i < count; i++)
            write_child(out, NULL, value->u.array.values[i], i == chosen);
        yajl_gen_array_close(out);
    } else if (value->type == yajl_t_string) {
        write_string(out, value->u.string);
    } else if (value->type == yajl_t_number) {
        write_raw(out, value->u.number.r);
    } else {
        write_raw(out, value->type == yajl_t_null   ? "null"
                       : value->type == yajl_t_true ? "true"
                                                    : "false");
    }
}

/* Frees `text`. Null if it is not JSON. */
static char *change_value(char *text)
{
    yajl_val root = yajl_tree_parse(text, NULL, 0);
    free(text);
    if (!root)
        return NULL;
    yajl_gen out = yajl_gen_alloc(NULL);
    write_value(out, root, true);
    const unsigned char *written;
    size_t size;
    yajl_gen_get_buf(out, &written, &size);
    char *changed = strndup((const char *)written, size);
    yajl_gen_free(out);
    yajl_tree_free(root);
    return changed;
}

size_t change_values(const uint8_t *text, size_t size, uint8_t *into, size_t room)
{
    char *changed = strndup((const char *)text, size);
    for (size_t left = 1 + choose_below(3); changed && left > 0; left--)
        changed = change_value(changed);
    size_t written = changed ? strnlen(changed, room + 1) : 0;
    written = written <= room ? written : 0;
    if (written)
        memcpy(into, changed, written);
    free(changed);
    return written;
}
