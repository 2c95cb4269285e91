/* A comparison while it is printed as text, Markdown or a page's text. Every list is bounded. */
#ifndef LW_CLI_COMPARE_TEXT_H
#define LW_CLI_COMPARE_TEXT_H

#include "cli/compare/words.h"

#include "render/document/page.h"

enum {
    CLI_MOST_LISTED = 8
};

struct cli_text {
    struct lw_page page;
    const struct cli_comparison *comparison;
    const struct cli_row **chosen; /* Room for every row. */
    bool abridged;
};

typedef bool cli_row_test(const struct cli_comparison *comparison, const struct cli_row *row);

/* text_lists.c. The first fills `chosen`, most important first, and returns how many. */
size_t cli_text_choose(struct cli_text *text, cli_row_test *wanted);
void cli_text_restore_order(struct cli_text *text, size_t count);
double cli_text_weight(const struct cli_row *row);
size_t cli_text_shown(struct cli_text *text, size_t count, size_t most);
void cli_text_say(struct lw_page *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void cli_text_begin_item(struct lw_page *page);
void cli_text_end_list(struct lw_page *page, size_t left_out);
void cli_text_title(struct lw_page *page, const char *title);
void cli_text_messages(struct cli_text *text, const struct lw_warning *messages, size_t count);

/* text_verdict.c: the gate's outcome and the changes that matter. */
void cli_text_verdict(struct cli_text *text);

/* text_kernels.c */
void cli_text_kernel_changes(struct cli_text *text);

/* text_functions.c: the sentences, and the tables. */
void cli_text_function_lead(struct cli_text *text);
void cli_text_function_changes(struct cli_text *text);

#endif
