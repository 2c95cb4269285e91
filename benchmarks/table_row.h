/* One row of the manual's table. scripts/bench.sh gathers the rows in the file that BENCH_ROWS
 * names, as lines of six fields with tabs between them. */
#ifndef BENCH_TABLE_ROW_H
#define BENCH_TABLE_ROW_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Each text is one line of Markdown, and may be empty. */
struct table_row {
    const char *name; /* What `make bench ONLY=` takes. */
    const char *what, *measured, *target;
    const char *beside; /* Its floors and peers, and any counts. */
    bool is_missed;
};

static inline void add_table_row(struct table_row row)
{
    const char *path = getenv("BENCH_ROWS");
    if (!path)
        return;
    FILE *file = fopen(path, "a");
    if (!file ||
        fprintf(file, "%s\t%s\t%s\t%s\t%s\t%s\n", row.name, row.what, row.measured, row.target,
                row.beside, row.is_missed ? "missed" : "") < 0 ||
        fclose(file) != 0)
        err(2, "cannot write to %s", path);
}

#endif
