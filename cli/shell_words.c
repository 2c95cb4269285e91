#include "cli/shell_words.h"

#include "render/document/display.h"

#include <stdlib.h>
#include <string.h>

static bool needs_quotes(const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:=@_";
    return !*word || word[strspn(word, plain)] != '\0';
}

static bool needs_escapes(const char *word)
{
    for (struct lw_glyph glyph; *word; word += glyph.size) {
        glyph = lw_glyph_at(word);
        if (glyph.escape[0] || *word == '\'')
            return true;
    }
    return false;
}

/* Inside $'...', a shell reads the report's escapes back. */
static void write_shell_word(struct lw_buffer *out, const char *word)
{
    bool escapes = needs_escapes(word), quotes = needs_quotes(word);
    lw_write_text(out, escapes ? "$'" : quotes ? "'" : "");
    for (struct lw_glyph glyph; *word; word += glyph.size) {
        glyph = lw_glyph_at(word);
        if (escapes && (*word == '\'' || *word == '\\'))
            lw_write_char(out, '\\');
        lw_glyph_write(out, word, &glyph);
    }
    lw_write_text(out, quotes ? "'" : "");
}

char *cli_shell_words(const char *const *words)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    for (size_t i = 0; words[i]; i++) {
        lw_write_text(&out, i ? " " : "");
        write_shell_word(&out, words[i]);
    }
    int error = lw_buffer_finish(&out);
    if (fclose(stream) == 0 && !error)
        return text;
    free(text);
    return NULL;
}

const char *cli_shell_flag_for(const char *text)
{
    static const char *const of_bash[] = {"<(", ">(", "<<<",     "|&",      "&>",
                                          "$'", "[[", "$RANDOM", "$SECONDS"};
    static const char *const builtins[] = {"time", "source", "declare", "let", "shopt", "pushd"};
    bool needs_bash = false;
    for (size_t i = 0; i < sizeof of_bash / sizeof *of_bash; i++)
        needs_bash |= strstr(text, of_bash[i]) != NULL;
    size_t length = strcspn(text, CLI_BLANKS);
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
        needs_bash |= strlen(builtins[i]) == length && strncmp(text, builtins[i], length) == 0;
    return needs_bash ? "--shell=bash" : "--shell";
}
