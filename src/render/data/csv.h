/* What the CSV tables share. */
#ifndef LW_RENDER_DATA_CSV_H
#define LW_RENDER_DATA_CSV_H

#include "render/data/fields.h"

/* Text for a quoted cell, which no spreadsheet takes for a formula. */
void lw_csv_write_inside_quotes(struct lw_buffer *out, const char *text, bool starts_cell);

/* csv_summary.c: the titles, and the one row. */
void lw_csv_write_summary(struct lw_buffer *out, const struct lapwing_profile *profile);

#endif
