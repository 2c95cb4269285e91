/* What every renderer takes, and the formats that other tools define. */
#ifndef LW_RENDER_DATA_EXPORTS_H
#define LW_RENDER_DATA_EXPORTS_H

#include "profile/profile.h"

struct lw_render_options {
    int width; /* Columns of text. */
    bool color;
    lapwing_report_options asked; /* As lw_report_settle left them. */
    const char *const *labels;    /* For every metric: "NAME=VALUE", up to a null. May be null. */
    bool without_scopes; /* JSON lacks `scopes`, `flat` and `stats`, which grow with the paths. */
    size_t most_runs;    /* Unless 0, a longer list in JSON keeps one run in every `run_stride`. */
};

/* Returns 0, or a LAPWING_ERROR code if it could not write everything. */
typedef int lw_renderer(const struct lapwing_profile *profile,
                        const struct lw_render_options *options, FILE *stream);

lw_renderer lw_render_folded, lw_render_gbench, lw_render_pprof, lw_render_prometheus;

/* Whether no metric has a label of that name already. */
bool lw_prometheus_label_is_free(const char *name, size_t length);

#endif
