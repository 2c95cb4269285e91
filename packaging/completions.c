/* The flags and values that bash, zsh and fish offer. */
#include "packaging/generate.h"

#include "cli/commands/commands.h"
#include "cli/options/help.h"

#include <string.h>

/* How each shell completes a kind of value. */
static const struct {
    const char *bash, *zsh, *fish;
} actions[] = {
    [CLI_VALUE_TEXT] = {"-W ''", " ", "-x"},
    [CLI_VALUE_FILE] = {"-f", "_files", "-r -F"},
    [CLI_VALUE_FOLDER] = {"-d", "_files -/", "-x -a '(__fish_complete_directories)'"},
    [CLI_VALUE_COMMAND] = {"-c", "_cmdstring", "-x -a '(__fish_complete_command)'"},
};

/* For the inside of single quotes. Each of `specials` gets a backslash. */
static void print_quotable(const char *text, const char *specials)
{
    for (; *text; text++)
        printf("%s%c", *text == '\'' ? "'\\'" : strchr(specials, *text) ? "\\" : "", *text);
}

/* The first clause of its help, without what is in brackets. */
static struct cli_help_text hint_of(const struct cli_option *option)
{
    static const char *const endings[] = {". ", "; ", ", such as ", ", as in "};
    struct cli_help_text hint = cli_help_of(option);
    for (char *open, *close; (open = strstr(hint.text, " (")) && (close = strchr(open, ')'));)
        memmove(open, close + 1, strlen(close + 1) + 1);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char *end = strstr(hint.text, endings[i]);
        if (end)
            *end = '\0';
    }
    return hint;
}

static void print_choices(const char *before, const struct cli_option *option, const char *after)
{
    for (size_t value = 0; option->choice(value); value++) {
        if (*option->choice(value)) {
            printf("%s%s", before, option->choice(value));
            before = " ";
        }
    }
    fputs(after, stdout);
}

typedef void print_option(const char *subcommand, const struct cli_option *option);

static void print_options(const struct cli_subcommand *subcommand, print_option *print)
{
    for (struct cli_option_walk walk = {.subcommand = subcommand}; cli_options_next(&walk);)
        print(subcommand->name, walk.option);
}

static void print_all_options(print_option *print)
{
    print_options(&cli_lapwing, print);
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++)
        print_options(*each, print);
}

static void print_flags_case(const struct cli_subcommand *subcommand, print_option *print)
{
    printf("    '%s') flags=(\n", subcommand->name);
    print_options(subcommand, print);
    puts("    ) ;;");
}

/* The arms of a `case` that sets `flags`, for bash and zsh alike. */
static void print_flags_cases(print_option *print)
{
    print_flags_case(&cli_lapwing, print);
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++)
        print_flags_case(*each, print);
}

void bash_print_subcommands(void)
{
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++)
        printf("        %s\n", (*each)->name);
}

static void bash_print_flag(const char *subcommand, const struct cli_option *option)
{
    (void)subcommand;
    printf("        --%s", option->name);
    if (option->letter)
        printf(" -%c", option->letter);
    putchar('\n');
}

void bash_print_flags(void)
{
    print_flags_cases(bash_print_flag);
}

static void bash_print_value(const char *subcommand, const struct cli_option *option)
{
    if (!option->value)
        return;
    printf("    %s:--%s=", subcommand, option->name);
    if (!option->is_optional)
        printf(" | %s:--%s", subcommand, option->name);
    if (option->letter)
        printf(" | %s:-%c", subcommand, option->letter);
    if (option->choice)
        print_choices(") offer=(-W '", option, "') ;;\n");
    else
        printf(") offer=(%s) ;;\n", actions[option->kind].bash);
}

void bash_print_values(void)
{
    print_all_options(bash_print_value);
}

void zsh_print_subcommands(void)
{
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++) {
        printf("    '%s:", (*each)->name);
        print_quotable((*each)->summary, "");
        puts("'");
    }
}

/* What follows a flag's name. `joint` tells _arguments how a value is attached. */
static void zsh_finish_flag(const struct cli_option *option, const char *joint)
{
    printf("%s[", option->value ? joint : "");
    print_quotable(hint_of(option).text, "]");
    putchar(']');
    if (option->value) {
        fputs(option->is_optional ? "::" : ":", stdout);
        print_quotable(option->value, ":");
        if (option->choice)
            print_choices(":(", option, ")");
        else
            printf(":%s", actions[option->kind].zsh);
    }
    puts("'");
}

static void zsh_print_flag(const char *subcommand, const struct cli_option *option)
{
    (void)subcommand;
    printf("        '*--%s", option->name);
    zsh_finish_flag(option, option->is_optional ? "=-" : "=");
    if (option->letter) {
        printf("        '*-%c", option->letter);
        zsh_finish_flag(option, "+");
    }
}

void zsh_print_flags(void)
{
    print_flags_cases(zsh_print_flag);
}

/* As argparse takes them. */
void fish_print_run_options(void)
{
    fputs("    set -l options", stdout);
    for (struct cli_option_walk walk = {.subcommand = &cli_run}; cli_options_next(&walk);) {
        const struct cli_option *option = walk.option;
        char letter[] = {option->letter, '/', '\0'};
        printf(" '%s%s%s'", letter, option->name,
               option->is_optional ? "=?"
               : option->value     ? "="
                                   : "");
    }
    putchar('\n');
}

static void fish_print_flag(const char *subcommand, const struct cli_option *option)
{
    printf("complete -c lapwing -n '__lapwing_at %s' -l %s", subcommand, option->name);
    if (option->letter)
        printf(" -s %c", option->letter);
    if (option->choice && !option->is_optional)
        print_choices(" -x -a '", option, "'");
    else if (option->value && !option->is_optional)
        printf(" %s", actions[option->kind].fish);
    fputs(" -d '", stdout);
    print_quotable(hint_of(option).text, "\\");
    puts("'");
}

void fish_print_flags(void)
{
    for (const struct cli_subcommand *const *each = cli_lapwing.subcommands; *each; each++) {
        printf("complete -c lapwing -n __lapwing_at -f -a %s -d '", (*each)->name);
        print_quotable((*each)->summary, "\\");
        puts("'");
    }
    print_all_options(fish_print_flag);
}
