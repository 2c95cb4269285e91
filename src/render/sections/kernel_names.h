/* Short names for kernels, whose C++ names run to thousands of bytes. */
#ifndef LW_RENDER_SECTIONS_KERNEL_NAMES_H
#define LW_RENDER_SECTIONS_KERNEL_NAMES_H

#include "render/sections/report.h"

/* One for each of the profile's `work`, in one block that the caller frees. A name keeps its
 * function and the telling words of its template, and gains what parts it from any that would look
 * the same in the page's table. Null when memory runs out, which fails the page. */
char **lw_kernel_names(struct lw_report *report);

#endif
