#include "cli/stacks/unwinder/links.h"

#include "cli/stacks/unwinder/frame_rule.h"
#include "cli/stacks/unwinder/instructions.h"

#include "base/hash.h"

enum {
    /* glibc ends the tables of clone some bytes before the function's own end. */
    UNTABLED_END_BYTES = 128
};

static uint64_t hash_name(struct binary *binary, uint64_t address)
{
    const char *name = symbols_table_name(binary->symbols, address);
    return name ? lw_hash_bytes(name, strlen(name), 0) : 0;
}

/* Aliases, tail calls and resolvers can all give a stub another name than what it leads to. */
static enum link link_through_stub(struct binary *callee, uint64_t address, struct binary *caller,
                                   uint64_t stub)
{
    uint64_t name = hash_name(callee, address);
    if (name && name == hash_name(caller, stub))
        return LINK_CERTAIN;
    return callee != caller && frame_rule_at(callee, address)->has_tables ? LINK_POSSIBLE
                                                                          : LINK_REMOTE;
}

/* Code with no tables is known only by the gap between two functions that have them. */
static enum link link_directly(struct binary *binary, uint64_t address, uint64_t target)
{
    struct extent around = binary_between_starts(binary, address), function = around;
    if (frame_rule_at(binary, address)->has_tables) {
        if (target == around.start)
            return LINK_CERTAIN;
    } else if (symbols_extent(binary->symbols, address, &function.start, &function.end) &&
               target == function.start) {
        return LINK_CERTAIN;
    } else if (!frame_rule_at(binary, target)->has_tables) {
        return extent_holds(around, target) && target <= address ? LINK_POSSIBLE : LINK_REMOTE;
    } else if (target == around.start && address - target < UNTABLED_END_BYTES) {
        return LINK_POSSIBLE;
    }
    return instructions_may_jump(binary, target, function) ? LINK_POSSIBLE : LINK_ELSEWHERE;
}

enum link link_between(struct code_place callee, struct code_place returned_to)
{
    struct binary *caller = returned_to.module->binary;
    uint64_t target;
    enum call_kind kind =
        instructions_call_before(caller, returned_to.address - returned_to.module->bias, &target);
    if (kind == NO_CALL)
        return LINK_NONE;
    if (!callee.module)
        return kind == INDIRECT_CALL ? LINK_POSSIBLE : LINK_ELSEWHERE;
    struct binary *binary = callee.module->binary;
    uint64_t address = callee.address - callee.module->bias;
    if (kind == INDIRECT_CALL)
        return binary == caller || frame_rule_at(binary, address)->has_tables ? LINK_POSSIBLE
                                                                              : LINK_REMOTE;
    if (binary_is_stub(caller, target))
        return link_through_stub(binary, address, caller, target);
    if (binary == caller)
        return link_directly(binary, address, target);
    return instructions_may_jump(caller, target, (struct extent){0}) ? LINK_REMOTE : LINK_ELSEWHERE;
}
