/* How the text names a place in the code. */
#ifndef LW_RENDER_SECTIONS_PLACES_H
#define LW_RENDER_SECTIONS_PLACES_H

#include "base/string_pool.h"
#include "render/sections/report.h"

struct lw_source_label {
    char text[300];
};

/* Such as "(grid.c:12)". Empty if nothing is known, or if the name is an address in the module. */
struct lw_source_label lw_source_of(const struct lw_stacks *stacks, struct lw_place place);

/* The function's costliest line. */
struct lw_place lw_place_of_function(const struct lw_stacks *stacks, uint32_t function);

/* Adds its name to the paragraph, shortened if it is long. */
void lw_print_function(struct lw_report *report, uint32_t function);

/* Adds "solve (grid.c:12)" to the paragraph, or without a file "memcpy (libc.so.6)". */
void lw_print_place(struct lw_report *report, struct lw_place place);

/* A row's name: `lead`, the same words, and then `tail` unless that is empty. `labels` owns it. */
const char *lw_place_label(struct lw_report *report, struct lw_strings *labels, const char *lead,
                           struct lw_place place, const char *tail);

/* Such as "±2.4": half of the interval of a share, in points. */
struct lw_quantity lw_share_error(double fraction);

#endif
