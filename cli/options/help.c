#include "cli/options/help.h"

#include "cli/options/values.h"

#include <string.h>

enum {
    WIDTH = 80,
    INDENT = 2,
    LETTER_WIDTH = 4, /* That of "-o, ". */
    GAP = 2,
    LAST_COLUMN = 27 /* A term that reaches past it has a line of its own. */
};

struct cli_help_text cli_help_term(const struct cli_option *option)
{
    struct cli_help_text term;
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    const char *joint = option->is_optional ? "[=" : option->value ? " " : "";
    snprintf(term.text, sizeof term.text, "%s--%s%s%s%s", option->letter ? letter : "",
             option->name, joint, option->value ? option->value : "",
             option->is_optional ? "]" : "");
    return term;
}

struct cli_help_text cli_help_of(const struct cli_option *option)
{
    struct cli_help_text help;
    const char *mark = strstr(option->help, CLI_CHOICES);
    if (mark)
        snprintf(help.text, sizeof help.text, "%.*s%s%s", (int)(mark - option->help), option->help,
                 cli_choices_list(option->choice).text, mark + strlen(CLI_CHOICES));
    else
        snprintf(help.text, sizeof help.text, "%s", option->help);
    return help;
}

/* A word that opens a bracket, as "(default:" does, stays with the next. */
static int unbroken_length(const char *text)
{
    size_t length = strcspn(text, " ");
    if (*text == '(' && text[length] && !memchr(text, ')', length))
        length += 1 + strcspn(text + length + 1, " ");
    return (int)length;
}

/* The line so far is `margin` wide, and so is the indent of those that follow. */
static void print_wrapped(const char *text, int margin, FILE *stream)
{
    for (int column = margin, length; *text; text += length + (text[length] == ' ')) {
        length = unbroken_length(text);
        if (column > margin && column + 1 + length > WIDTH) {
            fprintf(stream, "\n%*s", margin, "");
            column = margin;
        }
        column += fprintf(stream, "%s%.*s", column > margin ? " " : "", length, text);
    }
    fputc('\n', stream);
}

static void print_entry(int indent, const char *term, int column, const char *text, FILE *stream)
{
    int used = fprintf(stream, "%*s%s", indent, "", term);
    if (used + GAP > column)
        fprintf(stream, "\n%*s", column, "");
    else
        fprintf(stream, "%*s", column - used, "");
    print_wrapped(text, column, stream);
}

/* The column for the texts, once it has room for this term. */
static int widen(int column, int indent, const char *term)
{
    int needed = indent + (int)strlen(term) + GAP;
    return needed > column && needed <= LAST_COLUMN ? needed : column;
}

static int indent_of(const struct cli_option *option)
{
    return option->letter ? INDENT : INDENT + LETTER_WIDTH;
}

static void print_options(const struct cli_subcommand *subcommand, FILE *stream)
{
    int column = 0;
    for (struct cli_option_walk walk = {.subcommand = subcommand}; cli_options_next(&walk);)
        column = widen(column, indent_of(walk.option), cli_help_term(walk.option).text);
    for (const struct cli_option_group *group = subcommand->groups; group->options; group++) {
        if (group->heading)
            fprintf(stream, "\n%s%s", group->heading, *group->heading ? ":\n" : "");
        for (const struct cli_option *option = group->options; option->name; option++)
            print_entry(indent_of(option), cli_help_term(option).text, column,
                        cli_help_of(option).text, stream);
    }
}

static void print_subcommands(const struct cli_subcommand *const *list, FILE *stream)
{
    int column = 0;
    for (size_t i = 0; list[i]; i++)
        column = widen(column, INDENT, list[i]->name);
    fputs("\nCommands:\n", stream);
    for (size_t i = 0; list[i]; i++)
        print_entry(INDENT, list[i]->name, column, list[i]->summary, stream);
}

static void print_listing(const struct cli_listing *listing, FILE *stream)
{
    if (!listing->lines)
        return;
    fprintf(stream, "\n%s:\n", listing->heading);
    for (const char *line = listing->lines, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        fprintf(stream, "%*s%.*s\n", INDENT, "", (int)(end - line), line);
    }
}

static void print_usage(const struct cli_subcommand *subcommand, FILE *stream)
{
    for (const char *line = subcommand->usage, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        fprintf(stream, "%6s lapwing %s%s%.*s\n",
                line == subcommand->usage ? "Usage:" : "or:", subcommand->name,
                *subcommand->name ? " " : "", (int)(end - line), line);
    }
}

void cli_help_print(const struct cli_subcommand *subcommand, FILE *stream)
{
    print_usage(subcommand, stream);
    fputc('\n', stream);
    print_wrapped(subcommand->description, 0, stream);
    if (subcommand->subcommands)
        print_subcommands(subcommand->subcommands, stream);
    print_options(subcommand, stream);
    print_listing(&subcommand->keys, stream);
    print_listing(&subcommand->examples, stream);
}
