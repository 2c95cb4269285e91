#include "worker/given/protobuf.h"

enum {
    MAX_VARINT_BYTES = 10,
    MAX_FIELD_NUMBER = (1 << 29) - 1
};

static bool skip(struct protobuf *rest, uint64_t size)
{
    if (size > rest->size)
        return false;
    rest->at += size;
    rest->size -= (size_t)size;
    return true;
}

bool protobuf_next_number(struct protobuf *list, enum protobuf_wire wire, uint64_t *value)
{
    *value = 0;
    if (wire == PROTOBUF_FIXED32 || wire == PROTOBUF_FIXED64) {
        size_t size = wire == PROTOBUF_FIXED32 ? 4 : 8;
        for (size_t i = 0; i < size && i < list->size; i++)
            *value |= (uint64_t)list->at[i] << 8 * i;
        return skip(list, size);
    }
    for (size_t i = 0; wire == PROTOBUF_VARINT && i < MAX_VARINT_BYTES && i < list->size; i++) {
        *value |= (uint64_t)(list->at[i] & 0x7f) << 7 * i;
        if (list->at[i] < 0x80)
            return skip(list, i + 1);
    }
    return false;
}

bool protobuf_next(struct protobuf *message, struct protobuf_field *field)
{
    struct protobuf rest = *message;
    uint64_t tag, length;
    if (!protobuf_next_number(&rest, PROTOBUF_VARINT, &tag) || tag >> 3 == 0 ||
        tag >> 3 > MAX_FIELD_NUMBER)
        return false;
    *field = (struct protobuf_field){(uint32_t)(tag >> 3), (enum protobuf_wire)(tag & 7), 0, rest};
    if (field->wire == PROTOBUF_BYTES) {
        if (!protobuf_next_number(&rest, PROTOBUF_VARINT, &length))
            return false;
        field->bytes = rest;
        if (!skip(&rest, length))
            return false;
    } else if (!protobuf_next_number(&rest, field->wire, &field->value)) {
        return false;
    }
    field->bytes.size -= rest.size;
    *message = rest;
    return true;
}
