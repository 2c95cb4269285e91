/* A profile's strings, each kept once, so that equal strings have equal addresses. */
#ifndef LW_BASE_STRING_POOL_H
#define LW_BASE_STRING_POOL_H

#include "base/index.h"
#include "text/secrets.h"

struct lw_strings {
    char **texts;
    size_t count;
    struct lw_index by_hash;

    struct lw_secret_keys secret_keys;
    struct lw_index stand_ins; /* From the hash of a name with a secret, to what is shown for it. */
};

/* Keeps `text` up to its NUL or `limit` bytes. Null when memory runs out. */
const char *lw_strings_keep(struct lw_strings *strings, const char *text, size_t limit);

/* The same, without its secrets. All text from a recording or a saved report goes through this or
 * the next. */
const char *lw_strings_keep_hidden(struct lw_strings *strings, const char *text, size_t limit);

/* For text that tells rows apart. Names that differed only in a secret get " #2" and so on. */
const char *lw_strings_keep_name(struct lw_strings *strings, const char *text, size_t limit);

/* What lw_strings_keep_name gave for `name`, so that a program still finds a row by the name that
 * it gave it. A name without a secret, or null, is returned as it is. */
const char *lw_strings_shown(const struct lw_strings *strings, const char *name);

/* A number below `count` for a string that lw_strings_keep returned. */
uint32_t lw_strings_id(const char *kept);

void lw_strings_free(struct lw_strings *strings);

#endif
