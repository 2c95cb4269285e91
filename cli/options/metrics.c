#include "cli/options/metrics.h"

#include "cli/cli.h"

#include "render/render.h"
#include "text/secrets.h"

#include <ctype.h>
#include <string.h>

int cli_store_label(void *field, const struct cli_use *use)
{
    struct cli_labels *labels = field;
    char *pair = use->value;
    size_t length = 0;
    while (isalnum((unsigned char)pair[length]) || pair[length] == '_')
        length++;
    if (!isalpha((unsigned char)*pair) || pair[length] != '=')
        return cli_fail("--label needs NAME=VALUE, such as run=train, with a name of letters, "
                        "digits and _, but was given '%s'",
                        pair);
    bool is_free = lw_prometheus_label_is_free(pair, length);
    for (size_t i = 0; i < labels->count; i++)
        is_free &= strncmp(labels->pairs[i], pair, length + 1) != 0;
    if (!is_free)
        return cli_fail("the label '%.*s' is already in use: choose another name", (int)length,
                        pair);
    if (labels->count == CLI_MOST_LABELS)
        return cli_fail("--label may be given at most %d times", CLI_MOST_LABELS);
    lw_hide_secrets(pair + length + 1, strlen(pair + length + 1));
    labels->pairs[labels->count++] = pair;
    return CLI_OK;
}
