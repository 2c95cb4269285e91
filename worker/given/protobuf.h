/* Reading Protocol Buffers' wire format from memory. Nothing is copied or allocated. */
#ifndef LW_WORKER_PROTOBUF_H
#define LW_WORKER_PROTOBUF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is left to read of a message, a string or a packed list. */
struct protobuf {
    const unsigned char *at;
    size_t size;
};

enum protobuf_wire {
    PROTOBUF_VARINT = 0,
    PROTOBUF_FIXED64 = 1,
    PROTOBUF_BYTES = 2,
    PROTOBUF_FIXED32 = 5
};

struct protobuf_field {
    uint32_t number;
    enum protobuf_wire wire;
    uint64_t value;        /* 0 for PROTOBUF_BYTES. */
    struct protobuf bytes; /* The value as it is encoded. For PROTOBUF_BYTES, without its length. */
};

/* Takes the next field. False at the end of the message, and also at damage, which leaves its
 * `size` above 0. */
bool protobuf_next(struct protobuf *message, struct protobuf_field *field);

/* Takes the next number of a packed list, and ends in the same way. */
bool protobuf_next_number(struct protobuf *list, enum protobuf_wire wire, uint64_t *value);

#endif
