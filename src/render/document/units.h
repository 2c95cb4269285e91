/* Figures for people: three significant digits and a scaled unit, the same in every locale.
 * A value that is NaN gives "?". */
#ifndef LW_RENDER_DOCUMENT_UNITS_H
#define LW_RENDER_DOCUMENT_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so `lw_units_time(ns).text` lasts to the end of the full expression. */
struct lw_quantity {
    char text[32];
    int padding; /* Spaces after a short unit that line its digits up with others of its kind. */
};

struct lw_quantity lw_units_time(double ns);        /* 12 ns, 1.50 ms, 2.25 h */
struct lw_quantity lw_units_bytes(double bytes);    /* 512 B, 45.2 MiB */
struct lw_quantity lw_units_count(uint64_t count);  /* 12,345, then from a million 1.23M */
struct lw_quantity lw_units_value(double value);    /* 7, -0.125, 12.3k, 1.00e-9 */
struct lw_quantity lw_units_cores(double cores);    /* 0.03, 3.98, 128 */
struct lw_quantity lw_units_share(double fraction); /* <0.1%, 62.5%, 100% */

/* With `mark`, such as "≥", before it if that `applies` and the figure is known. */
struct lw_quantity lw_units_marked(bool applies, const char *mark, struct lw_quantity figure);

struct lw_quantity lw_units_fine_time(double ns);     /* As a time, but 0.312 ns, 2.75 ns */
struct lw_quantity lw_units_percent(double fraction); /* Of a setting: 2%, 97.5%, 0.25% */

/* A ratio: +0.25%, -12.5%, or as a factor 0.412×, 2.31×. */
struct lw_quantity lw_units_change(double ratio, bool as_factor);

static inline bool lw_units_wants_factor(double ratio)
{
    return ratio >= 2 || ratio <= 0.5;
}

#endif
