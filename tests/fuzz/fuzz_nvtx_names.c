/* What a program names a range with. The input is both a name, and a schema with its payload. */
#include "harness.h"

#include "api/range_names.h"
#include "nvtx/message_place.h"

#include <stdlib.h>
#include <string.h>

enum {
    ENTRIES = 4,
    ENTRY_BYTES = 5,
    SCHEMA_BYTES = ENTRIES * ENTRY_BYTES + 1,
    ROOM_BYTES = 48
};

static void read_name(const uint8_t *data, size_t size)
{
    char *name = strndup((const char *)data, size), room[ROOM_BYTES];
    REQUIRE(name);
    const char *plain = lw_range_name_without_ids(name, room, sizeof room);
    REQUIRE(plain == name || (plain == room && *room == *name && strlen(room) < strlen(name)));
    free(name);
}

/* The greatest byte stands for the greatest number. */
static uint64_t widen(uint8_t byte)
{
    return byte == UINT8_MAX ? UINT64_MAX : byte;
}

/* A pointer in a payload is the program's word, so only its place is sought. */
static void read_payload(const uint8_t *data, size_t size)
{
    struct lw_nvtx_entry entries[ENTRIES];
    const uint8_t *at = data;
    for (size_t i = 0; i < ENTRIES; i++, at += ENTRY_BYTES)
        entries[i] = (struct lw_nvtx_entry){.flags = at[0] | (uint64_t)at[1] << 8,
                                            .type = widen(at[2]),
                                            .length = widen(at[3]),
                                            .offset = widen(at[4])};
    const struct lw_nvtx_schema schema = {.fields = LW_NVTX_SCHEMA_HAS_PACKING,
                                          .type = LW_NVTX_SCHEMA_DYNAMIC,
                                          .entries = entries,
                                          .entry_count = ENTRIES,
                                          .packing = widen(*at)};
    const struct lw_nvtx_payload payload = {1, size - SCHEMA_BYTES, data + SCHEMA_BYTES};
    struct lw_nvtx_message_place place;
    if (!lw_nvtx_locate_message(&schema, &place) || place.form == LW_NVTX_FORM_POINTER)
        return;
    char room[ROOM_BYTES];
    struct lw_nvtx_message found = lw_nvtx_read_message(&place, &payload, room, sizeof room);
    REQUIRE(!found.text || memmem(payload.bytes, payload.size, found.text, strlen(found.text)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_name(data, size);
    if (size >= SCHEMA_BYTES)
        read_payload(data, size);
    return 0;
}
