#include "render/document/table.h"

#include "render/document/markdown.h"

#include <lapwing/base.h>

#include <math.h>
#include <stdlib.h>

enum {
    GAP = 2,
    BAR_GAP = 1,
    SHORTEST_BAR = 5,
    LONGEST_BAR = 24,
    EIGHTHS = 8,
    MOST_ROWS_AT_ONCE = 1001,
    MOST_RIVALS = 128, /* In a longer table, a shortened name is told only from its neighbours. */
};

struct layout {
    int name_width;
    int widths[LW_TABLE_MOST_COLUMNS];   /* 0 for a column that is left out. */
    int paddings[LW_TABLE_MOST_COLUMNS]; /* What every unit in the column is short by. */
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

bool lw_table_begin(struct lw_table *table, struct lw_page *page, const struct lw_column *columns,
                    size_t column_count, size_t most_rows)
{
    most_rows = most_rows < MOST_ROWS_AT_ONCE ? most_rows : MOST_ROWS_AT_ONCE;
    *table = (struct lw_table){.page = page,
                               .columns = columns,
                               .column_count = column_count,
                               .rows = calloc(most_rows, sizeof *table->rows),
                               .most_rows = most_rows};
    if (!table->rows)
        lw_buffer_fail(&page->out, LAPWING_ERROR_MEMORY);
    return table->rows != NULL;
}

static void print_rows(struct lw_table *table);

static struct lw_row *push_row(struct lw_table *table, const char *name)
{
    struct lw_row *row = &table->rows[table->row_count++];
    *row = (struct lw_row){.name = name};
    return row;
}

void lw_table_add_named_heading(struct lw_table *table, const char *lead, const char *title)
{
    if (table->row_count + 2 > table->most_rows)
        print_rows(table);
    table->lead = lead;
    table->title = title;
    struct lw_row *row = push_row(table, title);
    snprintf(row->prefix, sizeof row->prefix, "%s", lead);
    row->is_heading = true;
    row->style = LW_STYLE_STRONG;
}

void lw_table_add_heading(struct lw_table *table, const char *title)
{
    lw_table_add_named_heading(table, "", title);
}

struct lw_row *lw_table_add_row(struct lw_table *table, const char *name)
{
    if (table->row_count == table->most_rows)
        lw_table_add_named_heading(table, table->lead, table->title);
    return push_row(table, name);
}

void lw_row_set_branch(struct lw_row *row, bool is_last)
{
    snprintf(row->prefix, sizeof row->prefix, "%s", is_last ? "└─ " : "├─ ");
}

struct lw_row *lw_table_add_more(struct lw_table *table, size_t count)
{
    struct lw_row *row = lw_table_add_row(table, NULL);
    snprintf(row->label, sizeof row->label, "%s more", lw_units_count(count).text);
    row->style = LW_STYLE_FAINT;
    return row;
}

struct lw_cell lw_cell_of(struct lw_quantity figure, const char *reason)
{
    if (strcmp(figure.text, "?") == 0)
        return (struct lw_cell){.mark = "?", .note = reason};
    return (struct lw_cell){.figure = figure};
}

const char *lw_row_name(const struct lw_row *row)
{
    return row->name ? lw_page_nonempty(row->name) : row->label;
}

static int cell_width(const struct lw_cell *cell)
{
    return (cell->mark ? lw_display_width(cell->mark) : 0) + lw_display_width(cell->figure.text);
}

static int shortest_bar(const struct lw_page *page)
{
    return smaller(larger(page->width / 12, SHORTEST_BAR), LONGEST_BAR);
}

static void measure_column(const struct lw_table *table, size_t column, struct layout *layout)
{
    int width = 0, padding = INT8_MAX;
    bool has_bar = false;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct lw_cell *cell = &table->rows[i].cells[column];
        has_bar |= cell->fraction > 0;
        if (cell_width(cell) == 0)
            continue;
        width = larger(width, cell_width(cell) + cell->figure.padding);
        padding = smaller(padding, cell->figure.padding);
    }
    layout->paddings[column] = padding;
    if (table->columns[column].is_bar)
        layout->widths[column] = has_bar ? shortest_bar(table->page) : 0;
    else if (width > 0)
        layout->widths[column] =
            larger(width - padding, lw_display_width(table->columns[column].title));
}

static int gap_before(const struct lw_column *column)
{
    return column->is_bar ? BAR_GAP : GAP;
}

static int room_for_names(const struct lw_table *table, const struct layout *layout)
{
    int room = table->page->width;
    for (size_t column = 0; column < table->column_count; column++) {
        if (layout->widths[column] > 0)
            room -= gap_before(&table->columns[column]) + layout->widths[column];
    }
    return room;
}

static void drop_column(const struct lw_table *table, struct layout *layout)
{
    const struct lw_column *columns = table->columns;
    size_t least = SIZE_MAX;
    for (size_t column = 0; column < table->column_count; column++) {
        if (layout->widths[column] > 0 &&
            (least == SIZE_MAX || columns[column].priority < columns[least].priority))
            least = column;
    }
    if (least != SIZE_MAX)
        layout->widths[least] = 0;
}

static struct layout lay_out(const struct lw_table *table)
{
    struct layout layout = {0};
    for (size_t column = 0; column < table->column_count; column++)
        measure_column(table, column, &layout);

    int page_width = table->page->width, wanted = 0, needed = 0;
    int kept = table->name_room ? table->name_room : page_width / 3; /* After their prefixes. */
    for (size_t i = 0; i < table->row_count; i++) {
        int prefix = lw_display_width(table->rows[i].prefix);
        int name = lw_display_width(lw_row_name(&table->rows[i]));
        wanted = larger(wanted, prefix + name);
        needed = larger(needed, prefix + smaller(name, kept));
    }
    while (room_for_names(table, &layout) < smaller(needed, page_width))
        drop_column(table, &layout);

    int room = room_for_names(table, &layout);
    layout.name_width = smaller(wanted, room);
    for (size_t column = 0; column < table->column_count; column++) {
        if (table->columns[column].is_bar && layout.widths[column] > 0)
            layout.widths[column] =
                smaller(layout.widths[column] + room - layout.name_width, LONGEST_BAR);
    }
    return layout;
}

/* The last place where the name parts from one that it would look the same as, once shortened. */
static size_t focus_of(const struct lw_table *table, const struct lw_row *row, int width)
{
    const char *name = lw_row_name(row);
    size_t at = (size_t)(row - table->rows),
           reach = table->row_count > MOST_RIVALS ? 1 : MOST_RIVALS;
    size_t latest = LW_NO_FOCUS;
    if (lw_display_width(name) <= width)
        return latest;
    for (size_t i = at > reach ? at - reach : 0; i < table->row_count && i <= at + reach; i++) {
        size_t focus = lw_display_focus(name, lw_row_name(&table->rows[i]), width);
        if (focus != LW_NO_FOCUS && (latest == LW_NO_FOCUS || focus > latest))
            latest = focus;
    }
    return latest;
}

static void print_bar(struct lw_page *page, double fraction, int width)
{
    static const char *const blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    if (!(fraction > 0))
        return;
    for (int left = (int)lround(fmin(fraction, 1) * width * EIGHTHS); left > 0; left -= EIGHTHS)
        lw_page_put(page, blocks[smaller(left, EIGHTHS)]);
}

static void print_cell(const struct lw_table *table, const struct layout *layout,
                       const struct lw_row *row, size_t column, int start)
{
    struct lw_page *page = table->page;
    const struct lw_cell *cell = &row->cells[column];
    int end = start + layout->widths[column];
    if (row->is_heading) {
        lw_page_style(page, LW_STYLE_FAINT);
        lw_page_move_to(page, end - lw_display_width(table->columns[column].title));
        lw_page_put(page, table->columns[column].title);
    } else if (table->columns[column].is_bar) {
        lw_page_style(page, row->style == LW_STYLE_FAINT ? LW_STYLE_FAINT : LW_STYLE_ACCENT);
        lw_page_move_to(page, start);
        print_bar(page, cell->fraction, layout->widths[column]);
    } else if (cell_width(cell) > 0) {
        int padding = cell->figure.padding - layout->paddings[column];
        lw_page_style(page, row->style);
        lw_page_move_to(page, end - padding - cell_width(cell));
        lw_page_put(page, cell->mark ? cell->mark : "");
        lw_page_put(page, cell->figure.text);
    }
}

static void print_row(const struct lw_table *table, const struct layout *layout,
                      const struct lw_row *row)
{
    struct lw_page *page = table->page;
    if (row->is_heading)
        lw_page_end_line(page);
    lw_page_style(page, row->is_heading ? row->style : LW_STYLE_FAINT);
    lw_page_put(page, row->prefix);
    lw_page_style(page, row->style);
    int room = layout->name_width - page->column;
    lw_page_put_fitted(page, lw_row_name(row), room, focus_of(table, row, room));

    int start = layout->name_width;
    for (size_t column = 0; column < table->column_count; column++) {
        if (layout->widths[column] == 0)
            continue;
        start += gap_before(&table->columns[column]);
        print_cell(table, layout, row, column, start);
        start += layout->widths[column];
    }
    lw_page_end_line(page);
}

/* The first of a column's rows that has the same footnote as `cell`, or the row count. */
static size_t find_note(const struct lw_table *table, size_t column, const struct lw_cell *cell)
{
    size_t i = 0;
    for (; i < table->row_count; i++) {
        const struct lw_cell *other = &table->rows[i].cells[column];
        if (other->note && strcmp(other->note, cell->note) == 0 &&
            strcmp(other->mark, cell->mark) == 0)
            break;
    }
    return i;
}

static bool shows_note(const struct lw_table *table, const struct layout *layout, size_t column,
                       const struct lw_cell *cell)
{
    return layout->widths[column] > 0 && find_note(table, column, cell) < table->row_count;
}

static bool is_new_note(const struct lw_table *table, const struct layout *layout, size_t row,
                        size_t column)
{
    const struct lw_cell *cell = &table->rows[row].cells[column];
    if (!cell->note || layout->widths[column] == 0 || find_note(table, column, cell) < row)
        return false;
    for (size_t earlier = 0; earlier < column; earlier++) {
        if (shows_note(table, layout, earlier, cell))
            return false;
    }
    return true;
}

static void print_note(const struct lw_table *table, const struct layout *layout,
                       const struct lw_cell *cell)
{
    struct lw_page *page = table->page;
    lw_page_style(page, LW_STYLE_FAINT);
    page->indent = 2;
    lw_page_term(page, cell->mark);
    const char *separator = "";
    for (size_t column = 0; column < table->column_count; column++) {
        if (!shows_note(table, layout, column, cell))
            continue;
        lw_page_put(page, separator);
        lw_page_term(page, table->columns[column].title);
        separator = ",";
    }
    lw_page_put(page, ":");
    lw_page_words(page, cell->note);
    lw_page_end_line(page);
}

static void print_rows(struct lw_table *table)
{
    struct layout layout = lay_out(table);
    if (table->page->markdown) {
        lw_markdown_table(table, layout.widths);
    } else if (table->page->html) {
        table->page->html->table(table, layout.widths);
    } else {
        for (size_t row = 0; row < table->row_count; row++)
            print_row(table, &layout, &table->rows[row]);
    }
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t row = 0; row < table->row_count; row++) {
            if (is_new_note(table, &layout, row, column))
                print_note(table, &layout, &table->rows[row].cells[column]);
        }
    }
    table->row_count = 0;
}

void lw_table_end(struct lw_table *table)
{
    print_rows(table);
    free(table->rows);
    table->rows = NULL;
}
