/* The table of GPUs. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"

#include <math.h>

enum {
    MOST_ROWS = 17
};

enum {
    PEAK_MEMORY,
    TOTAL_MEMORY,
    PROCESS_MEMORY,
    MEAN_BUSY,
    PEAK_BUSY,
    POWER,
    ENERGY,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [PEAK_MEMORY] = {"peak used", 7, false}, [TOTAL_MEMORY] = {"of", 3, false},
    [PROCESS_MEMORY] = {"own", 5, false},    [MEAN_BUSY] = {"busy", 6, false},
    [PEAK_BUSY] = {"peak", 4, false},        [POWER] = {"watts", 2, false},
    [ENERGY] = {"joules", 1, false},
};

static struct lw_cell cell(struct lw_quantity (*format)(double), const struct lw_figure *figure)
{
    return lw_cell_of(format(figure->value), lw_figure_reason(figure));
}

static void add_gpu(struct lw_table *table, const struct lw_gpu *gpu, bool with_host)
{
    struct lw_row *row = lw_table_add_row(table, NULL);
    const char maker[] = "NVIDIA ";
    size_t skipped = strncmp(gpu->name, maker, sizeof maker - 1) == 0 ? sizeof maker - 1 : 0;
    int length = snprintf(row->label, sizeof row->label, "%.24s%s%.64s ",
                          with_host ? gpu->host : "", with_host ? " " : "", gpu->label);
    snprintf(row->label + length, sizeof row->label - (size_t)length, "%.40s", gpu->name + skipped);
    struct lw_cell *cells = row->cells;
    cells[PEAK_MEMORY] = cell(lw_units_bytes, &gpu->peak_memory);
    if (!isnan(gpu->peak_memory.value) && isnan(gpu->reserved_memory.value)) {
        cells[PEAK_MEMORY].mark = "≤";
        cells[PEAK_MEMORY].note = "may include memory that the driver reserves for itself";
    }
    cells[TOTAL_MEMORY] = cell(lw_units_bytes, &gpu->total_memory);
    cells[PROCESS_MEMORY] = cell(lw_units_bytes, &gpu->peak_process_memory);
    cells[MEAN_BUSY] = cell(lw_units_share, &gpu->mean_utilization);
    cells[PEAK_BUSY] = cell(lw_units_share, &gpu->peak_utilization);
    cells[POWER] = cell(lw_units_value, &gpu->mean_watts);
    cells[ENERGY] = cell(lw_units_value, &gpu->joules);
}

void lw_print_gpus(struct lw_report *report)
{
    const struct lw_gpu *gpus = report->profile->gpus;
    size_t count = report->profile->gpu_count, shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 2))
        return;
    bool many_hosts = strcmp(gpus[0].host, gpus[count - 1].host) != 0;
    lw_table_add_heading(&table, "GPUs, sampled");
    for (size_t i = 0; i < shown; i++)
        add_gpu(&table, &gpus[i], many_hosts);
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}
