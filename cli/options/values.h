/* How a row of options stores each usual kind of value. text/typed.h reads the text. */
#ifndef LW_CLI_OPTIONS_VALUES_H
#define LW_CLI_OPTIONS_VALUES_H

#include "cli/options/table.h"

/* The part of a row that has `function` store a `member` of `owner`, which must be a `type`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them. */
#define CLI_STORE(function, type, owner, member) \
    .store = (function), .offset = _Generic(&((owner *)0)->member, type * : offsetof(owner, member))
/* NOLINTEND(bugprone-macro-parentheses) */

#define CLI_STORE_FLAG(owner, member) CLI_STORE(cli_store_flag, bool, owner, member)
#define CLI_STORE_TEXT(owner, member) CLI_STORE(cli_store_text, const char *, owner, member)

/* With its tilde expanded. */
#define CLI_STORE_PATH(owner, member) CLI_STORE(cli_store_path, const char *, owner, member)

/* The same for the file of -o, which may not be empty. */
#define CLI_STORE_OUTPUT(owner, member) CLI_STORE(cli_store_output, const char *, owner, member)

/* From the row's `least` to its `most`. */
#define CLI_STORE_WHOLE(owner, member) CLI_STORE(cli_store_whole, uint64_t, owner, member)

/* The same in nanoseconds. The row's `takes` says what is right. */
#define CLI_STORE_TIME(owner, member) CLI_STORE(cli_store_time, int64_t, owner, member)

/* A percentage above 0 and up to 100, as a fraction. */
#define CLI_STORE_FRACTION(owner, member) CLI_STORE(cli_store_fraction, double, owner, member)

cli_store cli_store_flag, cli_store_text, cli_store_path, cli_store_output, cli_store_whole,
    cli_store_time, cli_store_fraction;

/* Says that the option takes `what`, and not this value. Returns CLI_ERROR. */
int cli_refuse_value(const struct cli_use *use, const char *what);

/* The value whose word it is, in any case, or -1. `choice` is as in a row. */
int cli_choice_find(const char *(*choice)(size_t value), const char *word);

struct cli_choices {
    char text[512];
};

/* Such as "tree, flat or sums". */
struct cli_choices cli_choices_list(const char *(*choice)(size_t value));

/* The value of a --sort among its row's choices. -1 once the cause is printed. */
int cli_sort_key_find(const struct cli_use *use);

/* For a subcommand that takes one recording or none, which gives null. */
int cli_operands_recording(const struct cli_operands *operands, const char *subcommand,
                           const char **path);

#endif
