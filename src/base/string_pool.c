#include "base/string_pool.h"

#include "base/array.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* It stands just before each string's text. */
struct head {
    uint32_t stands_for; /* How many names with a secret came out as this text. */
    uint32_t id;
};

static struct head *head_of(const struct lw_strings *strings, uint32_t id)
{
    return (struct head *)(void *)strings->texts[id] - 1;
}

static const char *add(struct lw_strings *strings, uint64_t hash, const char *text, size_t length)
{
    uint32_t id = (uint32_t)strings->count;
    struct head *head = malloc(sizeof *head + length + 1);
    char **slot = head ? LW_PUSH(strings->texts, strings->count) : NULL;
    if (!slot) {
        free(head);
        return NULL;
    }
    *head = (struct head){.id = id};
    *slot = memcpy(head + 1, text, length);
    (*slot)[length] = '\0';
    return lw_index_get_or_put(&strings->by_hash, hash, id) == id ? *slot : NULL;
}

/* If the text is not there, `*hash` is where it would go. */
static const char *find(const struct lw_strings *strings, const char *text, size_t length,
                        uint64_t *hash)
{
    for (*hash = lw_hash_bytes(text, length, 0);; ++*hash) {
        uint32_t id = lw_index_get(&strings->by_hash, *hash);
        if (id == UINT32_MAX)
            return NULL;
        const char *kept = strings->texts[id];
        if (strncmp(kept, text, length) == 0 && strlen(kept) == length)
            return kept;
    }
}

const char *lw_strings_keep(struct lw_strings *strings, const char *text, size_t limit)
{
    uint64_t hash;
    size_t length = strnlen(text, limit);
    const char *kept = find(strings, text, length, &hash);
    return kept ? kept : add(strings, hash, text, length);
}

/* Gives `shown` itself to the first name that comes out so, and a numbered copy to the others. */
static const char *take_stand_in(struct lw_strings *strings, const char *shown)
{
    struct head *head = head_of(strings, lw_strings_id(shown));
    if (!head->stands_for++)
        return shown;
    size_t size = strlen(shown) + sizeof " #4294967295";
    char *numbered = malloc(size);
    const char *kept = NULL;
    for (; numbered; head->stands_for++) {
        snprintf(numbered, size, "%s #%" PRIu32, shown, head->stands_for);
        kept = lw_strings_keep(strings, numbered, size);
        if (!kept || !head_of(strings, lw_strings_id(kept))->stands_for++)
            break;
    }
    free(numbered);
    return kept;
}

/* A text that is already kept needs no search for secrets, and most are. */
static const char *keep_safely(struct lw_strings *strings, const char *text, size_t limit,
                               bool is_name)
{
    uint64_t hash;
    size_t length = strnlen(text, limit);
    const char *kept = find(strings, text, length, &hash);
    if (kept)
        return kept;
    uint64_t key = lw_hash_bytes(text, length, 0);
    uint32_t id = is_name ? lw_index_get(&strings->stand_ins, key) : UINT32_MAX;
    if (id != UINT32_MAX)
        return strings->texts[id];
    if (!lw_has_secret(text, length, &strings->secret_keys))
        return add(strings, hash, text, length);

    char *hidden = lw_without_secrets(text, length, &strings->secret_keys);
    kept = hidden ? lw_strings_keep(strings, hidden, SIZE_MAX) : NULL;
    free(hidden);
    if (!kept || !is_name)
        return kept;
    kept = take_stand_in(strings, kept);
    return kept && lw_index_get_or_put(&strings->stand_ins, key, lw_strings_id(kept)) != UINT32_MAX
               ? kept
               : NULL;
}

const char *lw_strings_keep_hidden(struct lw_strings *strings, const char *text, size_t limit)
{
    return keep_safely(strings, text, limit, false);
}

const char *lw_strings_keep_name(struct lw_strings *strings, const char *text, size_t limit)
{
    return keep_safely(strings, text, limit, true);
}

const char *lw_strings_shown(const struct lw_strings *strings, const char *name)
{
    uint32_t id =
        strings && name ? lw_index_get(&strings->stand_ins, lw_hash_text(name)) : UINT32_MAX;
    return id == UINT32_MAX ? name : strings->texts[id];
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
        free(head_of(strings, (uint32_t)i));
    free((void *)strings->texts);
    lw_index_free(&strings->by_hash);
    lw_index_free(&strings->stand_ins);
}
