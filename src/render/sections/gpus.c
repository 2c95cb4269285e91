/* The table of sampled GPUs. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"

#include <math.h>

enum {
    MOST_ROWS = 17
};

/* Returns how many there are. */
static size_t list_columns(struct lw_column *columns)
{
    size_t count = 0;
    for (const struct lw_figure_spec *spec = lw_gpu_figures; spec->key; spec++) {
        if (spec->column) {
            columns[spec->column - 1] = (struct lw_column){spec->label, spec->priority, false};
            count++;
        }
    }
    return count;
}

static struct lw_cell cell_of(const struct lw_figure_spec *spec, const struct lw_gpu *gpu)
{
    struct lw_figure figure = lw_figure_of(spec, gpu);
    struct lw_cell cell =
        lw_cell_of(lw_quantity_in(spec->unit, figure.value), lw_figure_reason(&figure));
    if (spec->offset == offsetof(struct lw_gpu, peak_memory) && !isnan(figure.value) &&
        isnan(gpu->reserved_memory.value)) {
        cell.mark = "≤";
        cell.note = "may include memory that the driver reserves for itself";
    }
    return cell;
}

const char *lw_gpu_model(const char *name)
{
    static const char maker[] = "NVIDIA ";
    return strncmp(name, maker, sizeof maker - 1) == 0 ? name + sizeof maker - 1 : name;
}

static void add_gpu(struct lw_table *table, const struct lw_gpu *gpu, bool with_host)
{
    struct lw_row *row = lw_table_add_row(table, NULL);
    int length = snprintf(row->label, sizeof row->label, "%.24s%s%.64s ",
                          with_host ? gpu->host : "", with_host ? " " : "", gpu->label);
    snprintf(row->label + length, sizeof row->label - (size_t)length, "%.40s",
             lw_gpu_model(gpu->name));
    for (const struct lw_figure_spec *spec = lw_gpu_figures; spec->key; spec++)
        if (spec->column)
            row->cells[spec->column - 1] = cell_of(spec, gpu);
}

void lw_print_gpus(struct lw_report *report)
{
    const struct lw_gpu *gpus = report->profile->gpus;
    size_t count = report->profile->gpu_count, shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_column columns[LW_TABLE_MOST_COLUMNS];
    struct lw_table table;
    if (count == 0 ||
        !lw_table_begin(&table, &report->page, columns, list_columns(columns), shown + 2))
        return;
    bool many_hosts = strcmp(gpus[0].host, gpus[count - 1].host) != 0;
    lw_table_add_heading(&table, "GPUs, sampled");
    for (size_t i = 0; i < shown; i++)
        add_gpu(&table, &gpus[i], many_hosts);
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}
