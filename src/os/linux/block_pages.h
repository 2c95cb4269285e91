/* The addresses and pages of a mapping, whether a file backs it or not. */
#ifndef LW_OS_LINUX_BLOCK_PAGES_H
#define LW_OS_LINUX_BLOCK_PAGES_H

#include "os/os.h"

/* Chooses `base` and `limit`. `file` is -1 for anonymous memory. */
int lw_block_place(struct lw_os_mapping *mapping, int file, size_t limit);

/* Makes the pages from `size` on usable and resident, up to the new size. `are_new` says that they
 * are about to be written. */
int lw_block_extend(struct lw_os_mapping *mapping, size_t size, bool are_new);

#endif
