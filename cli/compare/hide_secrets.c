/* A report that an earlier release saved may hold secrets, in any of its strings. */
#include "compare/making.h"

#include <string.h>

static bool is_name(const char *key)
{
    return strcmp(key, "command") != 0 && strcmp(key, "value") != 0 && strcmp(key, "message") != 0;
}

static void hide_string(struct lw_strings *strings, json_t *value, const char *key)
{
    const char *text = json_string_value(value);
    const char *shown = is_name(key) ? lw_strings_keep_name(strings, text, SIZE_MAX)
                                     : lw_strings_keep_hidden(strings, text, SIZE_MAX);
    cli_require_memory(shown &&
                       (strcmp(shown, text) == 0 || !json_string_set_nocheck(value, shown)));
}

/* NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth of what it reads. */
static void hide_within(struct lw_strings *strings, json_t *value, const char *key)
{
    if (json_is_string(value))
        hide_string(strings, value, key);
    for (size_t i = 0; i < json_array_size(value); i++)
        hide_within(strings, json_array_get(value, i), key);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        hide_within(strings, json_object_iter_value(at), json_object_iter_key(at));
}

void cli_report_hide_secrets(json_t *report)
{
    const json_t *facts = json_object_get(report, "facts");
    for (size_t i = 0; i < json_array_size(facts); i++) {
        const char *key = json_string_value(json_object_get(json_array_get(facts, i), "key"));
        json_t *value = json_object_get(json_array_get(facts, i), "value");
        if (key && json_is_string(value) && lw_is_secret_fact(key, json_string_value(value)))
            cli_require_memory(json_string_set_nocheck(value, LW_SECRET_MASK) == 0);
    }
    /* As in a recording, commands show which sweeps are secret, and candidates are numbered in
     * their own order. */
    struct lw_strings strings = {0};
    hide_within(&strings, json_object_get(report, "processes"), "");
    hide_within(&strings, json_object_get(report, "benchmarks"), "");
    hide_within(&strings, report, "");
    lw_strings_free(&strings);
}
