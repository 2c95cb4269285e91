#include "cli/bench/command/words.h"

#include "cli/bench/script.h"
#include "cli/cli.h"
#include "cli/shell_words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each word goes to `out` with a NUL after it. */
struct scanner {
    const char *flag, *text, *at;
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

/* Whether a shell would do more with this byte than pass it on. */
static bool is_syntax(const struct scanner *scanner)
{
    const char *at = scanner->at;
    if (scanner->quote == '\'')
        return false;
    if (*at == '`' || (*at == '$' && at[1] && strchr(CLI_NAME_BYTES "{(@*#?$!'", at[1])))
        return at[1] != '\'' || !scanner->quote;
    if (scanner->quote)
        return false;
    if (*at == '\n')
        return (scanner->words || scanner->in_word) && at[strspn(at, CLI_BLANKS)];
    return strchr("|&;<>()*?", *at) || (!scanner->in_word && strchr("~#", *at));
}

static bool is_shell_itself(const struct scanner *scanner)
{
    return strcmp(scanner->flag, "--shell") == 0;
}

static bool refuse_syntax(const struct scanner *scanner)
{
    char quoted[] = {'\'', *scanner->at, '\'', '\0'};
    cli_fail("%s has %s, which only a shell understands: %s", scanner->flag,
             *scanner->at == '\n' ? "a second line" : quoted, scanner->text);
    if (!is_shell_itself(scanner))
        cli_fail("add %s, or put it in single quotes to pass it to the program",
                 cli_shell_flag_for(scanner->text));
    return false;
}

static bool split_next(struct scanner *scanner)
{
    if (cli_script_is_escape(scanner->at, scanner->quote)) {
        if (scanner->at[1] != '\n')
            put(scanner, scanner->at[1]);
        scanner->at += 2;
    } else if (is_syntax(scanner)) {
        return refuse_syntax(scanner);
    } else {
        char byte = *scanner->at++;
        if (cli_script_toggles_quote(&scanner->quote, byte))
            scanner->in_word = true;
        else if (!scanner->quote && strchr(CLI_BLANKS, byte))
            end_word(scanner);
        else
            put(scanner, byte);
    }
    return true;
}

static bool split(struct scanner *scanner)
{
    const char *first = scanner->text + strspn(scanner->text, CLI_BLANKS);
    size_t name_length = strspn(first, CLI_NAME_BYTES);
    if (name_length && first[name_length] == '=' && !isdigit((unsigned char)*first)) {
        cli_fail("%s starts by setting a variable: %s", scanner->flag, scanner->text);
        cli_fail("put 'env' before it%s%s", is_shell_itself(scanner) ? "" : ", or add ",
                 is_shell_itself(scanner) ? "" : cli_shell_flag_for(scanner->text));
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

/* A path that has spaces is one word. */
static bool put_shell(struct scanner *scanner, const char *shell)
{
    if (access(shell, F_OK) == 0) {
        while (*shell)
            put(scanner, *shell++);
        end_word(scanner);
        return true;
    }
    struct scanner own = {.flag = "--shell", .text = shell, .at = shell, .out = scanner->out};
    bool valid = split(&own);
    scanner->words = own.words;
    return valid;
}

static bool ends_in_dash_c(const char *shell)
{
    size_t length = strlen(shell);
    return length > 3 && strcmp(shell + length - 3, " -c") == 0;
}

static bool wrap_in_shell(struct scanner *scanner, const char *shell)
{
    if (!scanner->text[strspn(scanner->text, CLI_BLANKS)])
        return true;
    if (!put_shell(scanner, shell))
        return false;
    if (!ends_in_dash_c(shell)) {
        fwrite("-c", sizeof "-c", 1, scanner->out);
        scanner->words++;
    }
    fwrite(scanner->text, strlen(scanner->text) + 1, 1, scanner->out);
    scanner->words++;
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

char **cli_command_words(const char *flag, const char *text, const char *shell)
{
    char *bytes = NULL, **words = NULL;
    size_t size = 0;
    struct scanner scanner = {
        .flag = flag, .text = text, .at = text, .out = open_memstream(&bytes, &size)};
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
