#include "command_words.h"

#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    MOST_NESTING = 32
};

/* Each word goes to `out` with a NUL after it. */
struct scanner {
    const char *flag, *text, *at;
    const struct cli_bindings *bindings;
    FILE *out;
    char quote; /* The one that is open, or 0. */
    bool in_word;
    size_t words;
};

static void put(struct scanner *scanner, char byte)
{
    fputc(byte, scanner->out);
    scanner->in_word = true;
}

static void end_word(struct scanner *scanner)
{
    if (!scanner->in_word)
        return;
    fputc('\0', scanner->out);
    scanner->words++;
    scanner->in_word = false;
}

/* Moves past a {KEY} and returns its value, or returns null. */
static const char *take_value(struct scanner *scanner)
{
    const struct cli_binding *binding = cli_binding_at(scanner->bindings, scanner->at);
    if (binding)
        scanner->at += strlen(binding->key) + 2;
    return binding ? binding->value : NULL;
}

static bool toggles_quote(struct scanner *scanner, char byte)
{
    if (scanner->quote ? byte != scanner->quote : byte != '\'' && byte != '"')
        return false;
    scanner->quote = (char)(scanner->quote ? 0 : byte);
    return true;
}

static bool is_escape(const struct scanner *scanner)
{
    const char *at = scanner->at;
    return *at == '\\' && at[1] && scanner->quote != '\'' &&
           (!scanner->quote || strchr("$`\"\\\n", at[1]));
}

/* Whether a shell would do more with this byte than pass it on. */
static bool is_syntax(const struct scanner *scanner)
{
    const char *at = scanner->at;
    if (scanner->quote == '\'')
        return false;
    if (*at == '`' || (*at == '$' && at[1] && strchr(NAME_BYTES "{(@*#?$!'", at[1])))
        return at[1] != '\'' || !scanner->quote;
    if (scanner->quote)
        return false;
    if (*at == '\n')
        return (scanner->words || scanner->in_word) && at[strspn(at, BLANKS)];
    return strchr("|&;<>()*?", *at) || (!scanner->in_word && strchr("~#", *at));
}

static bool refuse_syntax(const struct scanner *scanner)
{
    char quoted[] = {'\'', *scanner->at, '\'', '\0'};
    cli_fail("%s has %s, which only a shell understands: %s", scanner->flag,
             *scanner->at == '\n' ? "a second line" : quoted, scanner->text);
    cli_fail("add --shell, or put it in single quotes to pass it to the program");
    return false;
}

static bool split_next(struct scanner *scanner)
{
    const char *value = take_value(scanner);
    if (value) {
        while (*value)
            put(scanner, *value++);
    } else if (is_escape(scanner)) {
        if (scanner->at[1] != '\n')
            put(scanner, scanner->at[1]);
        scanner->at += 2;
    } else if (is_syntax(scanner)) {
        return refuse_syntax(scanner);
    } else {
        char byte = *scanner->at++;
        if (toggles_quote(scanner, byte))
            scanner->in_word = true;
        else if (!scanner->quote && strchr(BLANKS, byte))
            end_word(scanner);
        else
            put(scanner, byte);
    }
    return true;
}

static bool split(struct scanner *scanner)
{
    const char *first = scanner->text + strspn(scanner->text, BLANKS);
    size_t name_length = strspn(first, NAME_BYTES);
    if (name_length && first[name_length] == '=' && !isdigit((unsigned char)*first)) {
        cli_fail("%s starts by setting a variable: %s", scanner->flag, scanner->text);
        cli_fail("put 'env' before it, or add --shell");
        return false;
    }
    while (*scanner->at)
        if (!split_next(scanner))
            return false;
    end_word(scanner);
    if (scanner->quote)
        cli_fail("%s has a %c that is never closed: %s", scanner->flag, scanner->quote,
                 scanner->text);
    return !scanner->quote;
}

/* A plain value stays bare, so that it also serves in arithmetic. */
static void put_for_shell(struct scanner *scanner, const char *value)
{
    bool wrap = !scanner->quote && value[strspn(value, NAME_BYTES "./:,+@%=-")];
    if (wrap)
        put(scanner, '\'');
    for (; *value; value++) {
        if (scanner->quote == '"' && strchr("$`\"\\", *value))
            put(scanner, '\\');
        if (scanner->quote != '"' && *value == '\'')
            fputs("'\\'", scanner->out);
        put(scanner, *value);
    }
    if (wrap)
        put(scanner, '\'');
}

/* It follows the quoting, which starts afresh inside $( ). */
static void write_script(struct scanner *scanner)
{
    char outer_quotes[MOST_NESTING];
    size_t depth = 0;
    while (*scanner->at) {
        const char *value = take_value(scanner);
        if (value) {
            put_for_shell(scanner, value);
            continue;
        }
        if (is_escape(scanner)) {
            put(scanner, *scanner->at++);
        } else if (*scanner->at == '(' && depth < MOST_NESTING &&
                   (!scanner->quote || (scanner->quote == '"' && scanner->at[-1] == '$'))) {
            outer_quotes[depth++] = scanner->quote;
            scanner->quote = 0;
        } else if (*scanner->at == ')' && depth && !scanner->quote) {
            scanner->quote = outer_quotes[--depth];
        } else {
            toggles_quote(scanner, *scanner->at);
        }
        put(scanner, *scanner->at++);
    }
}

static bool wrap_in_shell(struct scanner *scanner, const char *shell)
{
    if (!scanner->text[strspn(scanner->text, BLANKS)])
        return true;
    fprintf(scanner->out, "%s%c-c%c", shell, '\0', '\0');
    write_script(scanner);
    fputc('\0', scanner->out);
    scanner->words = 3;
    return true;
}

static char **list_words(const char *bytes, size_t size, size_t count)
{
    char **words = malloc((count + 1) * sizeof *words + size);
    if (!words)
        return NULL;
    char *word = memcpy(words + count + 1, bytes, size);
    for (size_t i = 0; i < count; i++, word += strlen(word) + 1)
        words[i] = word;
    words[count] = NULL;
    return words;
}

char **cli_command_words(const char *flag, const char *text, const struct cli_bindings *bindings,
                         const char *shell)
{
    char *bytes = NULL, **words = NULL;
    size_t size = 0;
    struct scanner scanner = {.flag = flag,
                              .text = text,
                              .at = text,
                              .bindings = bindings,
                              .out = open_memstream(&bytes, &size)};
    if (!scanner.out) {
        cli_fail("out of memory");
        return NULL;
    }
    bool valid = shell ? wrap_in_shell(&scanner, shell) : split(&scanner);
    bool written = fclose(scanner.out) == 0;
    if (valid && written)
        words = list_words(bytes, size, scanner.words);
    if (valid && !words)
        cli_fail("out of memory");
    free(bytes);
    return words;
}
