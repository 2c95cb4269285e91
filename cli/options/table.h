/* A subcommand and its options as data. Parsing, --help, the man page and the shells' completions
 * are all made from it. */
#ifndef LW_CLI_OPTIONS_TABLE_H
#define LW_CLI_OPTIONS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a shell offers for a value that has no choices. */
enum cli_value_kind {
    CLI_VALUE_TEXT,
    CLI_VALUE_FILE,
    CLI_VALUE_FOLDER,
    CLI_VALUE_COMMAND
};

/* In an option's help, this stands for its choices, as in "tree, flat or sums". */
#define CLI_CHOICES "\1"

/* One use of an option. */
struct cli_use {
    const struct cli_option *option;
    char *value;       /* Null for none. It lasts, and may be split in place. */
    char *const *rest; /* The words after it, up to a null. */
    bool is_short;
};

/* Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
typedef int cli_store(void *field, const struct cli_use *use);

/* A row gives the first three in order, and the others by name. */
struct cli_option {
    const char *name;  /* Without its dashes. */
    const char *value; /* What the help calls its value, or null if it takes none. */
    const char *help;  /* One paragraph. Completions show its first clause. */
    char letter;       /* Its short name, or 0. */
    bool is_optional;  /* It takes a value only after an equals sign. */
    enum cli_value_kind kind;
    /* The word for each value from 0 up: "" for one that has none, and null after the last. */
    const char *(*choice)(size_t value);

    cli_store *store; /* values.h has the usual ones. It may be null. */
    size_t offset;    /* Of its field, within the group's struct. */

    /* These are only for the store. */
    const char *takes; /* As in "--stuck takes a time from 10ms to 1h". */
    uint64_t least, most;
    int tag;
};

struct cli_option_group {
    const char *heading;              /* Null to go on with the last, and "" for a gap. */
    const struct cli_option *options; /* Up to a null name. */
    size_t offset;                    /* Of the struct that they fill, within the request. */
    cli_store *on_use;                /* If any, it gets the whole request after each store. */
};

/* Lines that the help shows as they are. */
struct cli_listing {
    const char *heading, *lines;
};

struct cli_subcommand {
    const char *name;
    const char *summary;     /* For the list of subcommands. */
    const char *usage;       /* What follows its name, with a line for each form. */
    const char *description; /* One paragraph. */
    /* Up to one without options. Of two rows with one name, the second is only for the help. */
    const struct cli_option_group *groups;
    struct cli_listing keys, examples;
    bool takes_command;                              /* Its options end at the first operand. */
    const struct cli_subcommand *const *subcommands; /* Of lapwing itself, up to a null. */

    /* Takes the words from its own name onwards. Returns the exit status, or CLI_WANTS_HELP. */
    int (*run)(int argc, char **argv);
};

/* The group of -h and --help, which every subcommand ends with. */
extern const struct cli_option cli_help_options[];

struct cli_operands {
    char **words; /* Up to a null. */
    int count;
    bool follow_dashes; /* The options ended with "--". */
};

/* Stores the options in `request`, and reorders `argv` so that the operands come last.
 * Returns CLI_OK or CLI_WANTS_HELP, or prints the cause and returns CLI_ERROR. */
int cli_options_parse(const struct cli_subcommand *subcommand, int argc, char **argv, void *request,
                      struct cli_operands *operands);

/* Where a walk over a subcommand's options is. Start with only `subcommand` set. */
struct cli_option_walk {
    const struct cli_subcommand *subcommand;
    const struct cli_option_group *group;
    const struct cli_option *option;
};

/* Moves to the next option that parses, or returns false. */
bool cli_options_next(struct cli_option_walk *walk);

/* The option that parses as the first `length` bytes of `name`. Its `option` is null for none. */
struct cli_option_walk cli_options_find(const struct cli_subcommand *subcommand, const char *name,
                                        size_t length);

#endif
