#include "cli/stacks/unwinder/instructions.h"

#include "cli/memory.h"

#include "base/hash.h"

#include <string.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    THROUGH_OPERAND = 0xff, /* Its next byte says whether it calls or jumps. */
    CALLS = 2,
    JUMPS = 4,
    DIRECT_BYTES = 5,
    LONGEST_CALL = 7,
    PROLOGUE_BYTES = 96,
    /* A larger function has some bytes that look like any jump. */
    WRAPPER_BYTES = 256,
    MOST_SEARCHED_BYTES = 64 << 10
};

static int64_t signed_32(const uint8_t *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static bool goes_through_operand(const uint8_t *at, unsigned operation)
{
    return at[0] == THROUGH_OPERAND && (at[1] >> 3 & 7) == operation;
}

/* Of a call through an operand, by its ModRM and SIB bytes. */
static size_t indirect_length(const uint8_t *at, size_t room)
{
    unsigned mode = at[1] >> 6, base = at[1] & 7;
    bool has_index = mode != 3 && base == 4;
    if (has_index && room > 2)
        base = at[2] & 7;
    return 2U + has_index + (mode == 1 ? 1U : mode == 2 || (mode == 0 && base == 5) ? 4U : 0U);
}

enum call_kind instructions_call_before(const struct binary *binary, uint64_t address,
                                        uint64_t *target)
{
    const uint8_t *end = binary_bytes(binary, address - LONGEST_CALL, LONGEST_CALL);
    if (!end)
        return NO_CALL;
    end += LONGEST_CALL;
    *target = address + (uint64_t)signed_32(end - 4);
    if (end[-DIRECT_BYTES] == CALL && extent_holds(binary->code, *target))
        return DIRECT_CALL;
    for (size_t length = 2; length <= LONGEST_CALL; length++)
        if (goes_through_operand(end - length, CALLS) &&
            indirect_length(end - length, length) == length)
            return INDIRECT_CALL;
    return NO_CALL;
}

/* A jump or a conditional one, whose last four bytes are its distance. */
static bool is_long_jump(const uint8_t *at, size_t place)
{
    return *at == JUMP || (place && at[-1] == 0x0f && *at >> 4 == 8);
}

static bool search_for_jump(const struct binary *binary, uint64_t function, struct extent to)
{
    uint64_t size = binary_between_starts(binary, function).end - function;
    size = size < MOST_SEARCHED_BYTES ? size : MOST_SEARCHED_BYTES;
    const uint8_t *code = binary_bytes(binary, function, size);
    for (size_t i = 0; code && i + 2 <= size; i++) {
        uint64_t at = function + i, target = at;
        if (size <= WRAPPER_BYTES && goes_through_operand(code + i, JUMPS))
            return true;
        if (code[i] == SHORT_JUMP && at + 2 + (uint64_t)(int8_t)code[i + 1] == to.start)
            return true;
        if (i + DIRECT_BYTES <= size && is_long_jump(code + i, i))
            target += DIRECT_BYTES + (uint64_t)signed_32(code + i + 1);
        if (target != at && (extent_holds(to, target) || binary_is_stub(binary, target)))
            return true;
    }
    return false;
}

bool instructions_may_jump(struct binary *binary, uint64_t function, struct extent to)
{
    uint64_t key = lw_hash_mix(function) + to.start;
    uint32_t known = lw_index_get(&binary->jumps, key);
    return known != UINT32_MAX
               ? known
               : memory_place(&binary->jumps, key, search_for_jump(binary, function, to));
}

/* Compilers put other instructions among these, so they are searched for. */
bool instructions_frame_bytes(const struct binary *binary, uint64_t function, uint64_t address,
                              uint64_t pushed_bytes, uint64_t *bytes)
{
    static const uint8_t set_frame_pointer[] = {0x48, 0x89, 0xe5};
    size_t size = address - function < PROLOGUE_BYTES ? address - function : PROLOGUE_BYTES;
    const uint8_t *code = binary_bytes(binary, function, size), *end = code ? code + size : NULL;
    const uint8_t *at =
        code ? memmem(code, size, set_frame_pointer, sizeof set_frame_pointer) : NULL;
    *bytes = pushed_bytes;
    for (const uint8_t *next = at; next && next + 4 <= end; next++) {
        bool is_short = next[1] == 0x83, is_long = next[1] == 0x81 && next + 7 <= end;
        if (next[0] != 0x48 || !(is_short || is_long) || (next[2] != 0xec && next[2] != 0xc4))
            continue;
        int64_t amount = is_short ? (int8_t)next[3] : signed_32(next + 3);
        amount = next[2] == 0xec ? amount : -amount; /* sub, or add. */
        *bytes += amount > 0 ? (uint64_t)amount : 0;
        break;
    }
    return at;
}
