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

static bool is_plain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < 0x80 && !strchr(CLI_NAME_BYTES "./:,+@%=-", text[i]))
            return false;
    return true;
}

/* Plain text stays bare, so that it also serves in arithmetic. */
void cli_shell_put_text(FILE *out, const char *text, size_t length, char quote)
{
    const char *wrap = !quote && !is_plain(text, length) ? "'" : "";
    fputs(wrap, out);
    for (size_t i = 0; i < length; i++) {
        if (quote == '"' && strchr("$`\"\\", text[i]))
            fputc('\\', out);
        if (quote != '"' && text[i] == '\'')
            fputs("'\\'", out);
        fputc(text[i], out);
    }
    fputs(wrap, out);
}

char *cli_shell_join(char *const *words, int count)
{
    char *joined = NULL;
    size_t size;
    FILE *out = open_memstream(&joined, &size);
    for (int i = 0; out && i < count; i++) {
        fprintf(out, "%s%s", i ? " " : "", *words[i] ? "" : "''");
        cli_shell_put_text(out, words[i], strlen(words[i]), 0);
    }
    if (out && fclose(out) == 0)
        return joined;
    free(joined);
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
