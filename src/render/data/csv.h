/* One table as CSV: RFC 4180, with lines that end in a line feed. */
#ifndef LW_RENDER_DATA_CSV_H
#define LW_RENDER_DATA_CSV_H

#include "render/data/fields.h"

struct lw_csv {
    struct lw_buffer out;
    const struct lapwing_profile *profile;
    const lapwing_report_options *asked;
    struct lw_view view;
    bool has_titles;
    struct lw_fields row;
};

/* Writes `row` and empties it. A table's first row is one of blanks, and gives only the titles:
 * so an empty table has them. */
void lw_csv_end_row(struct lw_csv *csv);

/* One quoted cell and its comma, with " > " between the names. */
void lw_csv_write_names(struct lw_buffer *out, const char *const *names, size_t count);

/* Text for a quoted cell, which no spreadsheet takes for a formula. */
void lw_csv_write_inside_quotes(struct lw_buffer *out, const char *text, bool starts_cell);

/* Each writes a whole table. */
void lw_csv_write_tree(struct lw_csv *csv);
void lw_csv_write_flat(struct lw_csv *csv);
void lw_csv_write_groups(struct lw_csv *csv);
void lw_csv_write_stats(struct lw_csv *csv);
void lw_csv_write_phases(struct lw_csv *csv);
void lw_csv_write_counters(struct lw_csv *csv);
void lw_csv_write_trials(struct lw_csv *csv);
void lw_csv_write_barriers(struct lw_csv *csv);
void lw_csv_write_processes(struct lw_csv *csv);
void lw_csv_write_gpus(struct lw_csv *csv);
void lw_csv_write_work(struct lw_csv *csv);
void lw_csv_write_functions(struct lw_csv *csv);
void lw_csv_write_summary(struct lw_csv *csv);

#endif
