/* The threads of a process that had this file before, and may have died at any instruction. */
#ifndef LW_RECORD_EARLIER_THREADS_H
#define LW_RECORD_EARLIER_THREADS_H

#include "format/shared_file.h"

#include <stdbool.h>

/* Folds every thread of the header's list into `file->earlier_threads`, and frees its slot. Returns
 * false if room ran out. Under the tree lock, with the epoch odd. */
bool lw_earlier_threads_fold(struct lw_shared_file *file, uint64_t last_anchor_ticks);

#endif
