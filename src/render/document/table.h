/* Aligned tables that fit the page. As it narrows, the bar shrinks, columns go and names shorten.
 */
#ifndef LW_RENDER_DOCUMENT_TABLE_H
#define LW_RENDER_DOCUMENT_TABLE_H

#include "render/document/page.h"
#include "render/document/units.h"

#define LW_TABLE_MOST_COLUMNS 12

/* A column of figures, or of bars. One with nothing in it is left out. */
struct lw_column {
    const char *title;
    int priority; /* The lowest is dropped first. */
    bool is_bar;
};

struct lw_cell {
    struct lw_quantity figure;
    double fraction;         /* Of a bar. */
    const char *mark, *note; /* A sign before the figure, and the footnote that explains it. */
};

struct lw_row {
    char prefix[160]; /* Goes before the name, and is never shortened: keep to a third of a page. */
    const char *name;
    char label[96]; /* Stands in for a null name. */
    bool is_heading;
    enum lw_style style;
    struct lw_cell cells[LW_TABLE_MOST_COLUMNS];
};

/* It borrows every string. A long one is printed in parts, each under its heading again. */
struct lw_table {
    struct lw_page *page;
    const struct lw_column *columns;
    size_t column_count;
    struct lw_row *rows;
    size_t row_count, most_rows;
    int name_room; /* What names keep before any column stays. 0 for a third of the page. */
    const char *lead, *title; /* Of the last heading. */
};

/* `most_rows` counts headings too, and is SIZE_MAX if unknown.
 * Returns false, and fails the page, when memory runs out. */
bool lw_table_begin(struct lw_table *table, struct lw_page *page, const struct lw_column *columns,
                    size_t column_count, size_t most_rows);

/* A blank line, then `title` and the columns' titles. Parts under several headings line up. */
void lw_table_add_heading(struct lw_table *table, const char *title);

/* The same, for a title that is the user's: `lead` goes before it. */
void lw_table_add_named_heading(struct lw_table *table, const char *lead, const char *title);

/* The row lasts until the next is added. */
struct lw_row *lw_table_add_row(struct lw_table *table, const char *name);

/* A faint row that stands for `count` left out. */
struct lw_row *lw_table_add_more(struct lw_table *table, size_t count);

/* Prints the rows, then the footnotes of the columns that fitted, and frees the table. */
void lw_table_end(struct lw_table *table);

const char *lw_row_name(const struct lw_row *row);

/* Draws the row as a child of the last one that has no prefix. */
void lw_row_set_branch(struct lw_row *row, bool is_last);

/* A figure, or if that is unknown a "?" with the reason in a footnote. */
struct lw_cell lw_cell_of(struct lw_quantity figure, const char *reason);

#endif
