/* Where a schema puts the message in its payloads. */
#ifndef LW_NVTX_MESSAGE_PLACE_H
#define LW_NVTX_MESSAGE_PLACE_H

#include "abi.h"

#include <stdbool.h>

enum lw_nvtx_message_form {
    LW_NVTX_FORM_EMBEDDED,
    LW_NVTX_FORM_POINTER,
    LW_NVTX_FORM_REGISTERED
};

struct lw_nvtx_message_place {
    enum lw_nvtx_message_form form;
    uint64_t offset;
    uint64_t most_bytes;               /* Of a text, which also ends at a NUL. */
    uint64_t count_offset, count_size; /* An integer that bounds the text, unless the size is 0. */
};

/* At most one is not null. */
struct lw_nvtx_message {
    const void *registered;
    const char *text;
};

/* False if the schema has no message, or none in a form and at an offset that can be known. */
bool lw_nvtx_locate_message(const struct lw_nvtx_schema *schema,
                            struct lw_nvtx_message_place *place);

/* A text is copied into `room`, and cut to fit. Nothing is read past the payload's size. */
struct lw_nvtx_message lw_nvtx_read_message(const struct lw_nvtx_message_place *place,
                                            const struct lw_nvtx_payload *payload, char *room,
                                            size_t room_bytes);

#endif
