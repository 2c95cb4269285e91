#include "cli/json/kind.h"

#include <stdbool.h>
#include <string.h>

/* The outer keys of a report and of a comparison. A tool such as jq may put any of them first. */
static const char *const own_keys[] = {
    "barriers",    "base",          "benchmarks",       "calls",       "causes",
    "comparison",  "copies",        "counters",         "differences", "facts",
    "filtered",    "flat",          "function_changes", "functions",   "gate",
    "gpus",        "groups",        "kernel_changes",   "kernels",     "main_flat",
    "main_groups", "main_scopes",   "main_sums",        "memory",      "named",
    "new",         "open_stacks",   "operators",        "outputs",     "phases",
    "predictions", "process_tree",  "processes",        "program",     "ranks",
    "sampling",    "schema",        "scopes",           "series",      "stats",
    "sums",        "timeline",      "training",         "usage",       "warnings",
    "worker_flat", "worker_groups", "worker_scopes",    "worker_sums", "workers"};

struct outer_keys {
    size_t depth;
    bool has_own, has_foreign, has_events;
};

static bool is_word(const unsigned char *text, size_t size, const char *word)
{
    return strlen(word) == size && memcmp(text, word, size) == 0;
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct outer_keys *keys = context;
    if (keys->depth != 1)
        return true;
    bool is_own = false;
    for (size_t i = 0; i < sizeof own_keys / sizeof *own_keys; i++)
        is_own |= is_word(text, size, own_keys[i]);
    keys->has_own |= is_own;
    keys->has_foreign |= !is_own;
    keys->has_events = is_word(text, size, "traceEvents");
    return !keys->has_events;
}

static int on_object(void *context)
{
    struct outer_keys *keys = context;
    keys->depth++;
    return true;
}

static int on_object_end(void *context)
{
    struct outer_keys *keys = context;
    return --keys->depth > 0;
}

/* A trace's events may come after the start, behind whatever its writer chose to put first. */
static bool is_trace_object(const char *text, size_t size)
{
    static const yajl_callbacks callbacks = {
        .yajl_start_map = on_object, .yajl_map_key = on_key, .yajl_end_map = on_object_end};
    struct outer_keys keys = {0};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &keys);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool is_sound = yajl_parse(parser, (const unsigned char *)text, size) == yajl_status_ok;
    yajl_free(parser);
    return keys.has_events || (is_sound && keys.has_foreign && !keys.has_own);
}

enum json_kind json_kind_of(struct json_stream *stream)
{
    size_t size;
    const char *text = json_stream_start(stream, &size);
    size_t first = json_skip_space(text, size, 0), second = json_skip_space(text, size, first + 1);
    if (first == size)
        return size < JSON_START_BYTES ? JSON_OF_NOTHING : JSON_OF_REPORT;
    if (text[first] == '{')
        return is_trace_object(text, size) ? JSON_OF_TRACE : JSON_OF_REPORT;
    return text[first] == '[' && (second == size || text[second] == '{' || text[second] == ']')
               ? JSON_OF_TRACE
               : JSON_OF_OTHER;
}
