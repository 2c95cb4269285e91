/* A report's members, checked as they are read. The caller looks for a fault once, at the end. */
#include "compare/making.h"

#include <math.h>

#define LARGEST_AMOUNT 1e30 /* So that no sum or square overflows. */

void cli_read_refuse(struct cli_reader *reader, const char *key, const char *wanted)
{
    if (reader->bad_key)
        return;
    reader->bad_key = key;
    reader->wanted = wanted;
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

double cli_read_amount(struct cli_reader *reader, const json_t *value, const char *key)
{
    double amount = json_number_value(value);
    if (json_is_number(value) && amount >= 0 && amount <= LARGEST_AMOUNT)
        return amount;
    if (!is_absent(value))
        cli_read_refuse(reader, key, "a number from 0 to 1e30");
    return NAN;
}

double cli_read_number(struct cli_reader *reader, const json_t *object, const char *key)
{
    return cli_read_amount(reader, json_object_get(object, key), key);
}

const char *cli_read_text(struct cli_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!is_absent(value) && !json_is_string(value))
        cli_read_refuse(reader, key, "a string");
    return json_string_value(value);
}

const char *cli_read_name(struct cli_reader *reader, const json_t *object, const char *key)
{
    const char *name = cli_read_text(reader, object, key);
    if (!name)
        cli_read_refuse(reader, key, "a string");
    return name ? name : "";
}

const json_t *cli_read_list(struct cli_reader *reader, const json_t *object, const char *key)
{
    const json_t *list = json_object_get(object, key);
    if (!is_absent(list) && !json_is_array(list))
        cli_read_refuse(reader, key, "an array");
    return list;
}

const json_t *cli_read_objects(struct cli_reader *reader, const json_t *object, const char *key)
{
    const json_t *list = cli_read_list(reader, object, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_object(json_array_get(list, i)))
            cli_read_refuse(reader, key, "an array of objects");
    return list;
}
