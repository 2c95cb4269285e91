/* A fast 64-bit hash for names. Not for input that an opponent chooses. */
#ifndef LW_BASE_HASH_H
#define LW_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* A bijection in which every input bit reaches every output bit. */
static inline uint64_t lw_hash_mix(uint64_t value)
{
    value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15ULL;
    value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9ULL;
    return value ^ (value >> 32);
}

/* Packs a text of under 8 bytes, so that two of one length pack alike only if they are equal. */
static inline uint64_t lw_hash_pack_short(const unsigned char *bytes, size_t length)
{
    if (length >= 4) {
        uint32_t head;
        uint32_t tail;
        memcpy(&head, bytes, 4);
        memcpy(&tail, bytes + length - 4, 4);
        return (uint64_t)head << 32 | tail;
    }
    return length ? (uint64_t)bytes[0] << 16 | (uint64_t)bytes[length / 2] << 8 | bytes[length - 1]
                  : 0;
}

static inline uint64_t lw_hash_bytes(const void *data, size_t length, uint64_t seed)
{
    const unsigned char *bytes = data;
    uint64_t state = seed + (length + 1) * 0xd6e8feb86659fd93ULL;
    if (length < 8)
        return lw_hash_mix(state ^ lw_hash_pack_short(bytes, length));
    uint64_t word;
    for (size_t at = 0; at + 8 < length; at += 8) {
        memcpy(&word, bytes + at, 8);
        state = lw_hash_mix(state ^ word);
    }
    memcpy(&word, bytes + length - 8, 8);
    return lw_hash_mix(state ^ word);
}

static inline uint64_t lw_hash_text(const char *text)
{
    return lw_hash_bytes(text, strlen(text), 0);
}

#endif
