/* A list that only grows, so it has no lock for a fork to copy. */
#include "schemas.h"

#include <stdatomic.h>

enum {
    MOST_SCHEMAS = 1024
};

static struct schema {
    _Atomic uint64_t id; /* Set last. */
    const void *domain;
    struct lw_nvtx_message_place place;
} schemas[MOST_SCHEMAS];

static _Atomic size_t ever_added;
static _Atomic uint64_t next_id = LW_NVTX_FIRST_DYNAMIC_SCHEMA;

/* A schema's own id means something only in its domain. */
static const struct schema *find_schema(const void *domain, uint64_t id)
{
    size_t count = ever_added;
    for (size_t i = count < MOST_SCHEMAS ? count : MOST_SCHEMAS; id && i-- > 0;)
        if (schemas[i].id == id && schemas[i].domain == domain)
            return &schemas[i];
    return NULL;
}

uint64_t lw_nvtx_add_schema(const void *domain, const struct lw_nvtx_schema *schema)
{
    if (!schema)
        return 0;
    uint64_t id = schema->fields & LW_NVTX_SCHEMA_HAS_ID && schema->id ? schema->id : next_id++;
    struct lw_nvtx_message_place place;
    if (!lw_nvtx_locate_message(schema, &place) || find_schema(domain, id))
        return id;
    size_t index = ever_added++;
    if (index < MOST_SCHEMAS) {
        schemas[index].domain = domain;
        schemas[index].place = place;
        schemas[index].id = id;
    }
    return id;
}

struct lw_nvtx_message lw_nvtx_find_message(const void *domain, const struct lw_nvtx_payload *list,
                                            size_t count, char *room, size_t room_bytes)
{
    struct lw_nvtx_message found = {0};
    for (size_t i = list ? count : 0; i-- > 0 && !found.registered && !found.text;) {
        const struct schema *schema = find_schema(domain, list[i].schema);
        if (schema)
            found = lw_nvtx_read_message(&schema->place, &list[i], room, room_bytes);
    }
    return found;
}
