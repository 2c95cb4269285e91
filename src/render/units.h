/* Figures for people: three significant digits and a scaled unit, the same in every locale.
 * A value that is NaN gives "?". */
#ifndef LW_RENDER_UNITS_H
#define LW_RENDER_UNITS_H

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

#endif
