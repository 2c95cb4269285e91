#include "profile/string_pool.h"

#include "stats/hash.h"

#include <stdlib.h>

/* Each string's id stands just before its text. */
static const char *add(struct lw_strings *strings, uint64_t hash, const char *text, size_t length)
{
    uint32_t id = (uint32_t)strings->count;
    char *block = malloc(sizeof id + length + 1);
    char **slot = block ? LW_PUSH(strings->texts, strings->count) : NULL;
    if (!slot) {
        free(block);
        return NULL;
    }
    memcpy(block, &id, sizeof id);
    *slot = memcpy(block + sizeof id, text, length);
    (*slot)[length] = '\0';
    return lw_index_get_or_put(&strings->by_hash, hash, id) == id ? *slot : NULL;
}

const char *lw_strings_keep(struct lw_strings *strings, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    for (uint64_t hash = lw_hash_bytes(text, length, 0);; hash++) {
        uint32_t id = lw_index_get(&strings->by_hash, hash);
        if (id == UINT32_MAX)
            return add(strings, hash, text, length);
        const char *kept = strings->texts[id];
        if (strncmp(kept, text, length) == 0 && strlen(kept) == length)
            return kept;
    }
}

uint32_t lw_strings_id(const char *kept)
{
    uint32_t id;
    memcpy(&id, kept - sizeof id, sizeof id);
    return id;
}

void lw_strings_free(struct lw_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->texts[i] - sizeof(uint32_t));
    free((void *)strings->texts);
    lw_index_free(&strings->by_hash);
}
