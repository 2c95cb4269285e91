/* Short names for kernels, whose C++ names run to thousands of bytes. */
#ifndef LW_RENDER_SECTIONS_KERNEL_NAMES_H
#define LW_RENDER_SECTIONS_KERNEL_NAMES_H

#include "render/sections/report.h"

/* One for each of `work`, in one block that the caller frees. A name keeps its function and the
 * telling words of its template, and gains what parts it from any that would look the same in a
 * table `width` columns wide. Null when memory runs out. */
char **lw_shorten_kernel_names(const struct lw_device_work *work, size_t count, int width);

/* The same for a report's work and page, which it fails when memory runs out. */
char **lw_kernel_names(struct lw_report *report);

#endif
