#include "cli/bench/script.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NESTING = 32
};

bool cli_script_is_escape(const char *at, char quote)
{
    return *at == '\\' && at[1] && quote != '\'' && (!quote || strchr("$`\"\\\n", at[1]));
}

bool cli_script_toggles_quote(char *quote, char byte)
{
    if (*quote ? byte != *quote : byte != '\'' && byte != '"')
        return false;
    *quote = (char)(*quote ? 0 : byte);
    return true;
}

static void put_words(FILE *out, const char *value)
{
    for (const char *space = ""; *(value += strspn(value, CLI_BLANKS)); space = " ") {
        size_t length = strcspn(value, CLI_BLANKS);
        fputs(space, out);
        cli_shell_put_text(out, value, length, 0);
        value += length;
    }
}

/* Whether the text from `from` to `to` is a whole word, and not the file of a redirection. */
static bool stands_alone(const char *text, const char *from, const char *to)
{
    if ((from > text && !strchr(CLI_BLANKS ";|&(", from[-1])) || !strchr(CLI_BLANKS ";|&)<>", *to))
        return false;
    while (from > text && strchr(CLI_BLANKS, from[-1]))
        from--;
    return from == text || !strchr("<>", from[-1]);
}

/* It follows the quoting, which starts afresh inside $( ). */
static void write_expanded(FILE *out, const char *text, const struct cli_bindings *bindings)
{
    char quote = 0, outer_quotes[MOST_NESTING];
    size_t depth = 0;
    for (const char *at = text; *at;) {
        const struct cli_binding *binding = cli_binding_at(bindings, at);
        if (binding) {
            const char *end = at + strlen(binding->key) + 2;
            if (!quote && stands_alone(text, at, end))
                put_words(out, binding->value);
            else
                cli_shell_put_text(out, binding->value, strlen(binding->value), quote);
            at = end;
            continue;
        }
        if (cli_script_is_escape(at, quote)) {
            fputc(*at++, out);
        } else if (*at == '\\' && quote == '"' && cli_binding_at(bindings, at + 1)) {
            fputc('\\', out); /* Alone, it would escape the value's first byte. */
        } else if (*at == '(' && depth < MOST_NESTING &&
                   (!quote || (quote == '"' && at[-1] == '$'))) {
            outer_quotes[depth++] = quote;
            quote = 0;
        } else if (*at == ')' && depth && !quote) {
            quote = outer_quotes[--depth];
        } else {
            cli_script_toggles_quote(&quote, *at);
        }
        fputc(*at++, out);
    }
}

char *cli_script_expand(const struct cli_bindings *bindings, const char *text)
{
    char *expanded = NULL;
    size_t size;
    FILE *out = open_memstream(&expanded, &size);
    if (out)
        write_expanded(out, text, bindings);
    if (out && fclose(out) == 0)
        return expanded;
    free(expanded);
    return NULL;
}
