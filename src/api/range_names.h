/* Names as frameworks send them. */
#ifndef LW_API_RANGE_NAMES_H
#define LW_API_RANGE_NAMES_H

#include <stddef.h>

/* PyTorch ends each operator's name with serial numbers, which would make each call a path of its
 * own. This gives `name` itself if it has none, and else a copy without them in `room`, cut to fit.
 * The sizes of the inputs stay. */
const char *lw_range_name_without_ids(const char *name, char *room, size_t room_bytes);

#endif
