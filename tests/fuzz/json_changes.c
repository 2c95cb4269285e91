#include "json_changes.h"

#include "harness.h"

static json_t *choose_value(const json_t *old)
{
    static const char *const oddities[] = {
        "null",   "true",   "[]",        "{}",          "[[]]",
        "[{}]",   "[null]", "\"\"",      "\"execute\"", "\"\\u001b|<\\n\"",
        "0",      "1",      "-1",        "1e308",       "-1e308",
        "5e-324", "1e19",   "4294967296"};
    if (json_is_number(old) && choose_below(2))
        return json_real(json_number_value(old) * (double)choose_below(30) / 10);
    return json_loads(oddities[choose_below(LENGTH(oddities))], JSON_DECODE_ANY, NULL);
}

static bool goes_into(const json_t *value)
{
    return (json_object_size(value) || json_array_size(value)) && choose_below(12);
}

static void change_within(json_t *parent);

static void change_item(json_t *list)
{
    size_t at = choose_below(json_array_size(list));
    json_t *item = json_array_get(list, at);
    if (goes_into(item))
        change_within(item);
    else if (choose_below(3) == 0)
        json_array_remove(list, at);
    else if (choose_below(2))
        json_array_append_new(list, json_deep_copy(item));
    else
        json_array_set_new(list, at, choose_value(item));
}

static void change_member(json_t *object)
{
    void *member = json_object_iter(object);
    for (size_t left = choose_below(json_object_size(object)); left > 0; left--)
        member = json_object_iter_next(object, member);
    json_t *value = json_object_iter_value(member);
    if (goes_into(value))
        change_within(value);
    else if (choose_below(8) == 0)
        json_object_del(object, json_object_iter_key(member));
    else
        json_object_iter_set_new(object, member, choose_value(value));
}

static void change_within(json_t *parent)
{
    if (json_array_size(parent))
        change_item(parent);
    else if (json_object_size(parent))
        change_member(parent);
}

void change_values(json_t *report)
{
    for (size_t left = 1 + choose_below(3); left > 0; left--)
        change_within(report);
}
