#include "cli/options/values.h"

#include "cli/cli.h"
#include "cli/options/home.h"

#include "text/typed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int cli_refuse_value(const struct cli_use *use, const char *what)
{
    return cli_fail("--%s takes %s, not '%s'", use->option->name, what, use->value);
}

int cli_store_flag(void *field, const struct cli_use *use)
{
    (void)use;
    *(bool *)field = true;
    return CLI_OK;
}

int cli_store_text(void *field, const struct cli_use *use)
{
    *(const char **)field = use->value;
    return CLI_OK;
}

int cli_store_path(void *field, const struct cli_use *use)
{
    *(const char **)field = cli_expand_home(use->value);
    return CLI_OK;
}

int cli_store_output(void *field, const struct cli_use *use)
{
    return *use->value ? cli_store_path(field, use)
                       : cli_fail("-o needs a file name, and was given an empty one");
}

int cli_store_whole(void *field, const struct cli_use *use)
{
    uint64_t *whole = field, least = use->option->least, most = use->option->most;
    if (lw_parse_whole(use->value, whole) && *whole >= least && *whole <= most)
        return CLI_OK;
    char what[80];
    snprintf(what, sizeof what, "a whole number from %" PRIu64 " to %" PRIu64, least, most);
    return cli_refuse_value(use, what);
}

int cli_store_time(void *field, const struct cli_use *use)
{
    int64_t *ns = field;
    const struct cli_option *option = use->option;
    if (lw_parse_duration(use->value, ns) && (uint64_t)*ns >= option->least &&
        (uint64_t)*ns <= option->most)
        return CLI_OK;
    return cli_refuse_value(use, option->takes);
}

int cli_store_fraction(void *field, const struct cli_use *use)
{
    double percent, *fraction = field;
    *fraction = lw_parse_percent(use->value, &percent) ? percent / 100 : 0;
    if (*fraction > 0 && *fraction <= 1)
        return CLI_OK;
    return cli_refuse_value(use, "a percentage above 0% and up to 100%, such as 1.5%");
}

int cli_choice_find(const char *(*choice)(size_t value), const char *word)
{
    for (size_t value = 0; choice(value); value++)
        if (*choice(value) && lw_is_word(word, choice(value)))
            return (int)value;
    return -1;
}

struct cli_choices cli_choices_list(const char *(*choice)(size_t value))
{
    struct cli_choices list = {""};
    size_t last = 0;
    for (size_t value = 0; choice(value); value++)
        last = *choice(value) ? value : last;
    for (size_t value = 0; value <= last; value++) {
        size_t used = strlen(list.text);
        const char *joint = !used ? "" : value < last ? ", " : " or ";
        if (*choice(value))
            snprintf(list.text + used, sizeof list.text - used, "%s%s", joint, choice(value));
    }
    return list;
}

int cli_sort_key_find(const struct cli_use *use)
{
    int key = cli_choice_find(use->option->choice, use->value);
    if (key < 0)
        cli_fail("cannot sort by '%s': choose %s", use->value,
                 cli_choices_list(use->option->choice).text);
    return key;
}

int cli_operands_recording(const struct cli_operands *operands, const char *subcommand,
                           const char **path)
{
    if (operands->count > 1)
        return cli_fail("%s takes one recording, but '%s' is a second. To join several traces in "
                        "one, use lapwing import",
                        subcommand, operands->words[1]);
    *path = cli_expand_home(*operands->words);
    if (*path && !**path)
        return cli_fail("the recording's name is empty: name one, or leave it out for the newest");
    return CLI_OK;
}
