/* A profile's strings, each kept once, so that equal strings have equal addresses. */
#ifndef LW_PROFILE_STRING_POOL_H
#define LW_PROFILE_STRING_POOL_H

#include "profile/index.h"

struct lw_strings {
    char **texts;
    size_t count;
    struct lw_index by_hash;
};

/* Keeps `text` up to its NUL or `limit` bytes. Null when memory runs out. */
const char *lw_strings_keep(struct lw_strings *strings, const char *text, size_t limit);

/* A number below `count` for a string that lw_strings_keep returned. */
uint32_t lw_strings_id(const char *kept);

void lw_strings_free(struct lw_strings *strings);

#endif
