#include "adapter.h"

#include "base/utf8.h"

enum {
    BLOCK = 4
};

static_assert(sizeof(wchar_t) == 4, "UTF-32");

/* Copies a block as if it were ASCII, and gives bits that are set if it was not. */
static inline uint64_t copy_block(char *to, const wchar_t *from)
{
    uint64_t first_two, last_two;
    memcpy(&first_two, from, sizeof first_two);
    memcpy(&last_two, from + 2, sizeof last_two);
    uint64_t mixed = first_two | last_two << 16;
    uint32_t packed = (uint32_t)(mixed | mixed >> 24);
    memcpy(to, &packed, sizeof packed);
    return first_two | last_two;
}

/* The usual case. The last block may overlap the one before it. */
static bool try_ascii(char *to, const wchar_t *from, size_t length)
{
    if (length < BLOCK)
        return false;
    uint64_t bits = copy_block(to + length - BLOCK, from + length - BLOCK);
    for (size_t at = 0; at < length - BLOCK; at += BLOCK)
        bits |= copy_block(to + at, from + at);
    to[length] = '\0';
    return !(bits & ~0x7f0000007fULL);
}

const char *lw_nvtx_narrow(const wchar_t *wide, struct lw_nvtx_utf8 *utf8)
{
    if (!wide)
        return NULL;
    if (try_ascii(utf8->text, wide, wcsnlen(wide, sizeof utf8->text - 1)))
        return utf8->text;
    char *at = utf8->text;
    while (*wide && at + LW_UTF8_LONGEST < utf8->text + sizeof utf8->text)
        at = lw_utf8_encode(at, (uint32_t)*wide++);
    *at = '\0';
    return utf8->text;
}
