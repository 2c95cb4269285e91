/* The man page's account of each subcommand, in roff. */
#include "packaging/generate.h"

#include "cli/commands/commands.h"
#include "cli/options/help.h"

#include "text/ascii.h"

#include <ctype.h>

/* Returns what follows the line, and its newline. */
static const char *print_line(const char *text)
{
    fputs("\\&", stdout);
    for (; *text && *text != '\n'; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                                             : NULL;
        printf("%.*s", escape ? (int)strlen(escape) : 1, escape ? escape : text);
    }
    putchar('\n');
    return text + (*text == '\n');
}

/* Flags are bold, and the names of their values italic. The x of AxB belongs to such a name. */
static void print_entry(const char *term, const char *text)
{
    fputs(".TP\n", stdout);
    for (char font = 'R', wanted; *term; term++, font = wanted) {
        wanted = lw_is_upper(*term) || (font == 'I' && *term == 'x') ? 'I'
                 : lw_is_lower(*term) || *term == '-'                ? 'B'
                                                                     : 'R';
        if (wanted != font)
            printf("\\f%c", wanted);
        printf("%s%c", *term == '-' ? "\\" : "", *term);
    }
    fputs("\\fR\n", stdout);
    print_line(text);
}

static void print_heading(const char *heading)
{
    fputs(".SS ", stdout);
    print_line(heading);
}

static void print_listing(const struct cli_listing *listing)
{
    if (!listing->lines)
        return;
    print_heading(listing->heading);
    puts(".EX");
    for (const char *line = listing->lines; *line;)
        line = print_line(line);
    puts(".EE");
}

static void print_options_and_listings(const struct cli_subcommand *subcommand)
{
    for (const struct cli_option_group *group = subcommand->groups; group->options; group++) {
        if (group->heading && *group->heading)
            print_heading(group->heading);
        for (const struct cli_option *option = group->options; option->name; option++)
            print_entry(cli_help_term(option).text, cli_help_of(option).text);
    }
    print_listing(&subcommand->keys);
    print_listing(&subcommand->examples);
}

void man_print_main(void)
{
    print_line(cli_lapwing.description);
    print_heading("Commands");
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++)
        print_entry((*each)->name, (*each)->summary);
    print_options_and_listings(&cli_lapwing);
}

static void print_subcommand(const struct cli_subcommand *subcommand)
{
    fputs(".SH LAPWING ", stdout);
    for (const char *letter = subcommand->name; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    putchar('\n');
    for (const char *usage = subcommand->usage; *usage;) {
        printf(".B lapwing %s ", subcommand->name);
        usage = print_line(usage);
        puts(*usage ? ".br" : ".PP");
    }
    print_line(subcommand->description);
    print_options_and_listings(subcommand);
}

void man_print_subcommands(void)
{
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++)
        print_subcommand(*each);
}
