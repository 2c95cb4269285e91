/* Writing Prometheus's text format, version 0.0.4. */
#ifndef LW_RENDER_DATA_METRICS_H
#define LW_RENDER_DATA_METRICS_H

#include "profile/profile.h"
#include "render/document/buffer.h"

enum {
    LW_LONGEST_LABEL = 512
};

struct lw_metrics {
    struct lw_buffer out;
    const char *const *common; /* "NAME=VALUE" for every series, up to a null. May be null. */
    const char *name, *type, *help;
    bool is_declared;
};

/* A label's value, ready for its quotes. Different texts give different values. Zeroed is empty. */
struct lw_label_value {
    char text[LW_LONGEST_LABEL + 32];
    size_t length;
    uint64_t hash;
    bool is_cut;
};

/* Adds any bytes. A `;` in them is escaped, so that a bare one can join the names of a path. */
void lw_label_add(struct lw_label_value *value, const char *text);
void lw_label_add_separator(struct lw_label_value *value);
struct lw_label_value lw_label_of(const char *text);
struct lw_label_value lw_label_of_integer(int64_t number);

struct lw_label {
    const char *name, *value; /* A list ends at a null name, and an empty value is left out. */
};

/* Starts the family `lapwing_NAME`, which is declared only if it gets a value. */
void lw_metrics_family(struct lw_metrics *metrics, const char *name, const char *type,
                       const char *help);

/* An unknown value is left out. `labels` may be null. */
void lw_metrics_value(struct lw_metrics *metrics, const struct lw_label *labels, double value);
void lw_metrics_summary(struct lw_metrics *metrics, const struct lw_label *labels,
                        const struct lw_summary *values);
void lw_metrics_histogram(struct lw_metrics *metrics, const struct lw_label *labels,
                          const struct lw_summary *durations);

#endif
