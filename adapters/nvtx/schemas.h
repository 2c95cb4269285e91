/* The payload extension's calls carry no message of their own. A schema says where in a payload it
 * is, and only that much of a schema is kept. */
#ifndef LW_NVTX_SCHEMAS_H
#define LW_NVTX_SCHEMAS_H

#include "message_place.h"

/* Returns the schema's id, which is its own if it has one, or 0 for no schema. */
uint64_t lw_nvtx_add_schema(const void *domain, const struct lw_nvtx_schema *schema);

/* That of the last payload to have one. `room` is as for lw_nvtx_read_message. */
struct lw_nvtx_message lw_nvtx_find_message(const void *domain, const struct lw_nvtx_payload *list,
                                            size_t count, char *room, size_t room_bytes);

#endif
