/* What identifies something that a command recorded, across runs and candidates. */
#ifndef LW_PROFILE_COLLECTED_KEY_H
#define LW_PROFILE_COLLECTED_KEY_H

#include "base/hash.h"
#include "profile/profile.h"

/* `parent` is the key of a scope's caller, or null. */
static inline uint64_t lw_collected_key(enum lw_collected_kind kind, const uint64_t *parent,
                                        const char *name, const char *set)
{
    uint64_t seed = parent ? *parent : lw_hash_bytes(set, strlen(set), lw_hash_mix(kind + 1ULL));
    return lw_hash_bytes(name, strlen(name), seed);
}

#endif
