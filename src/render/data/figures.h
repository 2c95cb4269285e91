/* Tables of figures. One row serves JSON, CSV, Prometheus, the text and the reader of saved
 * reports. */
#ifndef LW_RENDER_DATA_FIGURES_H
#define LW_RENDER_DATA_FIGURES_H

#include "render/data/fields.h"

enum lw_storage {
    LW_NOT_STORED,
    LW_STORED_AS_FIGURE,
    LW_STORED_AS_DOUBLE,
    LW_STORED_AS_UINT64,
    LW_STORED_AS_BOOL
};

/* JSON and CSV give the last two with four decimals, and the others as integers. */
enum lw_unit {
    LW_IN_EVENTS,
    LW_IN_NS,
    LW_IN_BYTES,
    LW_IN_SHARE,
    LW_IN_PLAIN
};

/* How the text shows a figure of the run's usage. */
enum {
    LW_FIGURE_SHOWN_AT_ZERO = 1,
    LW_FIGURE_PLUS_NEXT = 2, /* The label is that of its sum with the next row's. */
    LW_FIGURE_OF_CGROUP = 4  /* It holds the work of children that nobody waited for. */
};

struct lw_figure_spec {
    const char *key; /* In JSON and CSV. */
    size_t offset;
    enum lw_storage storage;
    enum lw_unit unit;
    const char *reason; /* Why a double is unknown, if not for its owner's reason. */
    /* Adds the fields itself, where they are not simply what is stored. */
    void (*add)(struct lw_fields *fields, const void *owner);

    const char *label; /* In the text, which leaves out a figure without one. */
    unsigned traits;
    int column, priority; /* In a GPU's table, from 1. See lw_column. */

    const char *metric, *help; /* A Prometheus gauge, in seconds if it is a time. May be null. */
};

/* Of a struct lw_usage, lw_scope and lw_gpu. Each ends at a null key. */
extern const struct lw_figure_spec lw_usage_figures[], lw_scope_figures[], lw_gpu_figures[];
/* Of a struct lw_scope where there is device work, and of a lw_device. */
extern const struct lw_figure_spec lw_launch_figures[], lw_device_figures[];
/* Of a struct lw_function and lw_sampling. */
extern const struct lw_figure_spec lw_function_figures[], lw_sampling_figures[];

/* A stored figure of any type. A flag gives 0 or 1. */
struct lw_figure lw_figure_of(const struct lw_figure_spec *spec, const void *owner);

/* Adds a field for each. `reason` is for the doubles that have none of their own. */
void lw_fields_of_figures(struct lw_fields *fields, const struct lw_figure_spec *table,
                          const void *owner, const char *reason);

#endif
