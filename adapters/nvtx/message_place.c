#include "message_place.h"

#include <string.h>
#include <wchar.h>

/* An offset or a size that a schema does not fix. Sums of smaller ones cannot overflow. */
#define UNKNOWN UINT32_MAX

/* By type, from LW_NVTX_TYPE_CHAR. Each is aligned to its size. */
static const unsigned char type_sizes[] = {[LW_NVTX_TYPE_CHAR] = 1,
                                           1,
                                           sizeof(short),
                                           sizeof(short),
                                           sizeof(int),
                                           sizeof(int),
                                           sizeof(long),
                                           sizeof(long),
                                           sizeof(long long),
                                           sizeof(long long),
                                           1,
                                           1,
                                           2,
                                           2,
                                           4,
                                           4,
                                           8,
                                           8,
                                           sizeof(float),
                                           sizeof(double),
                                           sizeof(long double),
                                           sizeof(size_t),
                                           sizeof(void *),
                                           sizeof(wchar_t),
                                           1,
                                           2,
                                           4,
                                           [LW_NVTX_TYPE_BYTE] = 1,
                                           [LW_NVTX_TYPE_FLOAT16] = 2,
                                           [LW_NVTX_TYPE_FLOAT32] = 4,
                                           [LW_NVTX_TYPE_FLOAT64] = 8,
                                           [LW_NVTX_TYPE_CATEGORY] = 4,
                                           [LW_NVTX_TYPE_COLOR] = 4,
                                           [LW_NVTX_TYPE_SCOPE] = 8,
                                           [LW_NVTX_TYPE_PID32] = 4,
                                           [LW_NVTX_TYPE_PID64] = 8,
                                           [LW_NVTX_TYPE_TID32] = 4,
                                           [LW_NVTX_TYPE_TID64] = 8,
                                           [LW_NVTX_TYPE_STRING] = 1,
                                           [LW_NVTX_TYPE_UTF8] = 1,
                                           [LW_NVTX_TYPE_REGISTERED] = sizeof(void *)};

static bool is_text(const struct lw_nvtx_entry *entry)
{
    return entry->type == LW_NVTX_TYPE_STRING || entry->type == LW_NVTX_TYPE_UTF8;
}

static bool is_offset(const struct lw_nvtx_entry *entry)
{
    return entry->flags & (LW_NVTX_ENTRY_FROM_BASE | LW_NVTX_ENTRY_FROM_HERE);
}

/* The headers leave open whether a deep copy without the pointer's flag is embedded. */
static uint64_t item_size(const struct lw_nvtx_entry *entry)
{
    if (is_offset(entry))
        return UNKNOWN;
    if (entry->flags & LW_NVTX_ENTRY_POINTER)
        return sizeof(void *);
    bool is_known = entry->type < sizeof type_sizes && type_sizes[entry->type] &&
                    !(entry->flags & LW_NVTX_ENTRY_DEEP_COPY);
    return is_known ? type_sizes[entry->type] : UNKNOWN;
}

static uint64_t item_count(const struct lw_nvtx_entry *entry)
{
    uint64_t array = entry->flags & LW_NVTX_ENTRY_ARRAY_BITS;
    if (entry->flags & LW_NVTX_ENTRY_POINTER || (!array && !is_text(entry)))
        return 1;
    bool is_fixed = !array || array == LW_NVTX_ENTRY_FIXED;
    return is_fixed && entry->length && entry->length < UNKNOWN ? entry->length : UNKNOWN;
}

static uint64_t offset_of(const struct lw_nvtx_schema *schema, size_t index)
{
    uint64_t packing = schema->fields & LW_NVTX_SCHEMA_HAS_PACKING ? schema->packing : 0;
    uint64_t offset = 0, end = 0;
    for (const struct lw_nvtx_entry *at = schema->entries; at <= schema->entries + index; at++) {
        uint64_t size = item_size(at), alignment = packing && packing < size ? packing : size;
        offset = at->offset ? at->offset : (end + alignment - 1) / alignment * alignment;
        offset = offset < UNKNOWN ? offset : UNKNOWN;
        end = offset + size * item_count(at);
    }
    return offset;
}

static bool locate_count(const struct lw_nvtx_schema *schema, size_t index,
                         struct lw_nvtx_message_place *place)
{
    const struct lw_nvtx_entry *count = &schema->entries[index];
    place->count_offset = offset_of(schema, index);
    place->count_size = item_size(count);
    return count->type <= LW_NVTX_TYPE_UINT64 && place->count_size != UNKNOWN &&
           place->count_offset != UNKNOWN &&
           !(count->flags & (LW_NVTX_ENTRY_POINTER | LW_NVTX_ENTRY_ARRAY_BITS));
}

static bool locate_text(const struct lw_nvtx_schema *schema, size_t index,
                        struct lw_nvtx_message_place *place)
{
    const struct lw_nvtx_entry *entry = &schema->entries[index];
    bool is_pointer = entry->flags & LW_NVTX_ENTRY_POINTER;
    place->form = is_pointer ? LW_NVTX_FORM_POINTER : LW_NVTX_FORM_EMBEDDED;
    switch (entry->flags & LW_NVTX_ENTRY_ARRAY_BITS) {
    case 0:
    case LW_NVTX_ENTRY_FIXED:
        place->most_bytes = entry->length ? entry->length : UINT64_MAX;
        return entry->length || is_pointer;
    case LW_NVTX_ENTRY_TERMINATED:
        return true;
    case LW_NVTX_ENTRY_COUNTED:
        return entry->length < schema->entry_count && locate_count(schema, entry->length, place);
    default:
        return false;
    }
}

static bool locate_entry(const struct lw_nvtx_schema *schema, size_t index,
                         struct lw_nvtx_message_place *place)
{
    const struct lw_nvtx_entry *entry = &schema->entries[index];
    *place = (struct lw_nvtx_message_place){.form = LW_NVTX_FORM_REGISTERED,
                                            .offset = offset_of(schema, index),
                                            .most_bytes = UINT64_MAX};
    if (place->offset == UNKNOWN || item_size(entry) == UNKNOWN)
        return false;
    if (is_text(entry))
        return locate_text(schema, index, place);
    return entry->type == LW_NVTX_TYPE_REGISTERED &&
           !(entry->flags & (LW_NVTX_ENTRY_POINTER | LW_NVTX_ENTRY_ARRAY_BITS));
}

/* A union's entries are alternatives, so its bytes may not be a message at all. */
bool lw_nvtx_locate_message(const struct lw_nvtx_schema *schema,
                            struct lw_nvtx_message_place *place)
{
    if (!schema->entries ||
        (schema->type != LW_NVTX_SCHEMA_STATIC && schema->type != LW_NVTX_SCHEMA_DYNAMIC))
        return false;
    for (size_t i = schema->entry_count; i-- > 0;)
        if ((schema->entries[i].flags & LW_NVTX_ENTRY_ROLE_BITS) == LW_NVTX_ENTRY_MESSAGE)
            return locate_entry(schema, i, place);
    return false;
}

/* `to` is left alone if the payload is too short. */
static void read_field(const struct lw_nvtx_payload *payload, uint64_t offset, void *to,
                       size_t size)
{
    if (offset + size <= payload->size)
        memcpy(to, (const char *)payload->bytes + offset, size);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most_bytes_of(const struct lw_nvtx_message_place *place,
                              const struct lw_nvtx_payload *payload)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a count fills the low bytes");
    uint64_t count = 0;
    if (!place->count_size)
        return place->most_bytes;
    read_field(payload, place->count_offset, &count, place->count_size);
    return count;
}

struct lw_nvtx_message lw_nvtx_read_message(const struct lw_nvtx_message_place *place,
                                            const struct lw_nvtx_payload *payload, char *room,
                                            size_t room_bytes)
{
    if (!payload->bytes || place->offset >= payload->size)
        return (struct lw_nvtx_message){0};
    uint64_t most = least(most_bytes_of(place, payload), room_bytes - 1);
    const char *start = NULL;
    if (place->form == LW_NVTX_FORM_EMBEDDED) {
        start = (const char *)payload->bytes + place->offset;
        most = least(most, payload->size - place->offset);
    } else {
        read_field(payload, place->offset, (void *)&start, sizeof start);
    }
    if (!start || place->form == LW_NVTX_FORM_REGISTERED)
        return (struct lw_nvtx_message){.registered = start};
    size_t length = strnlen(start, most);
    memcpy(room, start, length);
    room[length] = '\0';
    return (struct lw_nvtx_message){.text = length ? room : NULL};
}
