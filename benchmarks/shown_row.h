/* A row of the table that is also printed, in the form that table_row.py prints. */
#ifndef BENCH_SHOWN_ROW_H
#define BENCH_SHOWN_ROW_H

#include "table_row.h"

#include <stdarg.h>

enum {
    CELL_BYTES = 200
};

/* A cell's text, which lasts until the end of the block. */
#define CELL(...) format_cell((char[CELL_BYTES]){0}, __VA_ARGS__)

__attribute__((format(printf, 2, 3))) static inline const char *format_cell(char *cell,
                                                                            const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, CELL_BYTES, format, arguments);
    va_end(arguments);
    return cell;
}

/* Says whether its target was met. */
static inline bool show_row(struct table_row row)
{
    printf("%s: %s", row.what, row.measured);
    if (*row.target)
        printf(" (target %s: %s)", row.target, row.is_missed ? "MISSED" : "ok");
    printf("%s%s\n", *row.beside ? "\n    " : "", row.beside);
    fflush(stdout);
    add_table_row(row);
    return !row.is_missed;
}

#endif
