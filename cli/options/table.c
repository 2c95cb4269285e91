#include "cli/options/table.h"

#include "cli/cli.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LONG_CODE = 256 /* For getopt_long, which adds the option's index to it. */
};

static int ask_for_help(void *field, const struct cli_use *use)
{
    (void)field, (void)use;
    return CLI_WANTS_HELP;
}

const struct cli_option cli_help_options[] = {
    {"help", NULL, "show this help", .letter = 'h', .store = ask_for_help},
    {0},
};

static bool next_row(struct cli_option_walk *walk)
{
    if (walk->group && (++walk->option)->name)
        return true;
    walk->group = walk->group ? walk->group + 1 : walk->subcommand->groups;
    walk->option = walk->group->options;
    return walk->option != NULL;
}

struct cli_option_walk cli_options_find(const struct cli_subcommand *subcommand, const char *name,
                                        size_t length)
{
    struct cli_option_walk walk = {.subcommand = subcommand};
    while (next_row(&walk))
        if (strncmp(walk.option->name, name, length) == 0 && !walk.option->name[length])
            break;
    return walk;
}

bool cli_options_next(struct cli_option_walk *walk)
{
    while (next_row(walk)) {
        const char *name = walk->option->name;
        if (cli_options_find(walk->subcommand, name, strlen(name)).option == walk->option)
            return true;
    }
    return false;
}

/* The options as getopt_long takes them. */
struct getopt_table {
    char letters[256];
    struct option longs[];
};

static struct getopt_table *make_getopt_table(const struct cli_subcommand *subcommand)
{
    size_t count = 0;
    for (struct cli_option_walk walk = {.subcommand = subcommand}; cli_options_next(&walk);)
        count++;
    struct getopt_table *table = calloc(1, sizeof *table + (count + 1) * sizeof *table->longs);
    if (!table)
        return NULL;
    char *letter = stpcpy(table->letters, subcommand->takes_command ? "+:" : ":");
    int index = 0;
    for (struct cli_option_walk walk = {.subcommand = subcommand}; cli_options_next(&walk);
         index++) {
        const struct cli_option *option = walk.option;
        int has_value = option->is_optional ? optional_argument
                        : option->value     ? required_argument
                                            : no_argument;
        table->longs[index] =
            (struct option){option->name, has_value, NULL, FIRST_LONG_CODE + index};
        if (option->letter)
            letter += snprintf(letter, 4, "%c%.*s", option->letter, has_value, "::");
    }
    return table;
}

static int refuse(const char *subcommand, int code, char **argv)
{
    /* In a cluster such as -xy, getopt has not yet moved past the word. */
    const char *word = argv[optind - 1];
    char letter[] = {'-', (char)optopt, '\0'};
    if (optopt > 0 && optopt < 128 && strncmp(word, "--", 2) != 0)
        word = letter;
    if (code == ':')
        return cli_fail("%s needs a value: see lapwing %s --help", word, subcommand);
    return cli_fail("unknown option '%s': see lapwing %s --help", word, subcommand);
}

static int store(const struct cli_option_walk *row, int code, char **argv, void *request)
{
    const struct cli_option *option = row->option;
    struct cli_use use = {option, optarg, argv + optind, code < FIRST_LONG_CODE};
    char *field = (char *)request + row->group->offset + option->offset;
    int status = option->store ? option->store(field, &use) : CLI_OK;
    return status == CLI_OK && row->group->on_use ? row->group->on_use(request, &use) : status;
}

static int take(const struct cli_subcommand *subcommand, int code, char **argv, void *request)
{
    struct cli_option_walk walk = {.subcommand = subcommand};
    for (int long_code = FIRST_LONG_CODE; cli_options_next(&walk); long_code++)
        if (code == long_code || code == walk.option->letter)
            return store(&walk, code, argv, request);
    return refuse(subcommand->name, code, argv);
}

int cli_options_parse(const struct cli_subcommand *subcommand, int argc, char **argv, void *request,
                      struct cli_operands *operands)
{
    struct getopt_table *table = make_getopt_table(subcommand);
    if (!table)
        return cli_fail("out of memory");
    int status = CLI_OK;
    opterr = optind = 0;
    for (int next = 1; status == CLI_OK; next = optind) {
        bool at_dashes = next < argc && strcmp(argv[next], "--") == 0;
        int code = getopt_long(argc, argv, table->letters, table->longs, NULL);
        if (code == -1) {
            *operands = (struct cli_operands){argv + optind, argc - optind, at_dashes};
            break;
        }
        status = take(subcommand, code, argv, request);
    }
    free(table);
    return status;
}
