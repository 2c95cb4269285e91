/* One process's weighted stacks, added up under the scopes that were open. Zeroed, it is empty. */
#ifndef LW_CLI_WRITER_FRAMES_H
#define LW_CLI_WRITER_FRAMES_H

#include "cli/writer/paths.h"

struct frames {
    struct weighed_frame *list; /* A caller comes before its callees. */
    size_t count;
    struct lw_index by_scope; /* Then the source's frame. */
};

/* `scope` is a path, or WRITER_NONE. */
void frames_add(struct frames *frames, const struct writer *writer, uint32_t scope,
                const struct sorted_item *stack);

/* Once the paths are written. It frees what `frames` holds. */
void frames_write(struct frames *frames, const struct writer *writer, const struct paths *paths,
                  struct writer_file *file);

#endif
