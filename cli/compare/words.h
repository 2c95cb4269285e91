/* A comparison's rows and figures, in words for people. */
#ifndef LW_CLI_COMPARE_WORDS_H
#define LW_CLI_COMPARE_WORDS_H

#include "cli/compare/comparison.h"

#include "render/document/units.h"

/* Short enough that a whole report fits in a pull request's comment. */
struct cli_label {
    char text[96];
};

/* Both ends of a longer text, around "…". */
struct cli_label cli_label_of_text(const char *text);

static inline const char *cli_shown_name(const struct cli_row *row)
{
    return row->short_name ? row->short_name : row->name;
}

/* Such as "int8: decode › mlp". */
struct cli_label cli_label_of_row(const struct cli_comparison *comparison,
                                  const struct cli_row *row);

/* Its path, or within one benchmark its candidate. */
struct cli_label cli_label_of_side(const struct cli_comparison *comparison, int side);

/* What stands between a row's name and its parent's. */
const char *cli_words_joint(const struct cli_row *row);

struct lw_quantity cli_words_amount(const struct cli_row *row, double amount);
struct lw_quantity cli_words_change(double ratio);            /* +4.2%, -12%, ×15.0 */
struct lw_quantity cli_words_interval(struct lw_ratio ratio); /* +1.0% to +7.5% */

const char *cli_words_work(const struct cli_row *kernel); /* "kernel", "copy" or "fill" */

/* Memory is "larger" or "smaller", and a plain value "worse" or "better". */
const char *cli_words_verdict(const struct cli_row *row);

#endif
