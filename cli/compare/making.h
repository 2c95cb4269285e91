/* The steps that make a comparison. Internal to cli/compare. */
#ifndef LW_CLI_COMPARE_MAKING_H
#define LW_CLI_COMPARE_MAKING_H

#include "compare/comparison.h"

#include <jansson.h>

/* comparison.c. Nothing has been written yet, so these end the command when memory runs out. */
_Noreturn void cli_exit_for_memory(void);
void *cli_push(void *array, size_t *count, size_t item_bytes);
#define CLI_PUSH(array, count) cli_push((void *)&(array), &(count), sizeof *(array))

static inline void cli_require_memory(bool had)
{
    if (!had)
        cli_exit_for_memory();
}

/* A copy that the comparison owns, at one address for equal texts. Null stays null. */
const char *cli_keep(struct cli_comparison *comparison, const char *text);

/* Finds the row, or adds it. Adding one moves them all. */
uint32_t cli_place_row(struct cli_comparison *comparison, enum cli_row_kind kind, uint32_t parent,
                       const char *candidate, const char *name);

/* The same warning twice is kept once. */
void cli_warn(struct cli_comparison *comparison, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* input.c: the JSON report of a recording or a saved file, or null once the cause is printed. */
json_t *cli_report_load(const char *path);

/* hide_secrets.c */
void cli_report_hide_secrets(json_t *report);

/* A report being read into one side. */
struct cli_reader {
    struct cli_comparison *comparison;
    int side;
    const json_t *report;
    bool names_candidates, names_benchmarks;
    const char *bad_key, *wanted; /* The first member of the wrong type, and what it should be. */
};

/* members.c. A member that is missing or null is NaN, null or empty, unless it is required. */
double cli_read_amount(struct cli_reader *reader, const json_t *value, const char *key);
double cli_read_number(struct cli_reader *reader, const json_t *object, const char *key);
const char *cli_read_text(struct cli_reader *reader, const json_t *object, const char *key);
const char *cli_read_name(struct cli_reader *reader, const json_t *object, const char *key);
const json_t *cli_read_list(struct cli_reader *reader, const json_t *object, const char *key);
const json_t *cli_read_objects(struct cli_reader *reader, const json_t *object, const char *key);
void cli_read_refuse(struct cli_reader *reader, const char *key, const char *wanted);

/* read_rows.c */
void cli_read_rows(struct cli_reader *reader);

/* context.c: the settings and the warnings. */
void cli_read_context(struct cli_reader *reader);
void cli_finish_context(struct cli_comparison *comparison);

/* scopes.c */
void cli_scale_scopes(struct cli_comparison *comparison);
void cli_weigh_scopes(struct cli_comparison *comparison);
void cli_weigh_phases(struct cli_comparison *comparison);
void cli_find_causes(struct cli_comparison *comparison);

/* evidence.c. The first sets each side's value. The second gives the logarithm of new / base, whose
 * error is NaN without enough measurements. */
void cli_settle_values(struct cli_row *row);
struct lw_estimate cli_estimate_change(struct cli_row *row, bool on_one_machine);

/* judge.c */
void cli_judge(struct cli_comparison *comparison);

#endif
