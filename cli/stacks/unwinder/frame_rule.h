/* How to get from one address's frame to its caller's, by the file's unwind tables. */
#ifndef LW_CLI_STACKS_UNWINDER_FRAME_RULE_H
#define LW_CLI_STACKS_UNWINDER_FRAME_RULE_H

#include "cli/stacks/unwinder/binary.h"

#include "adapters/stacks/capture/messages.h"

struct registers {
    uint64_t values[REGISTERS];
    uint32_t known; /* A bit for each. */
};

/* A copy of part of a thread's stack. */
struct stack_copy {
    const uint8_t *bytes;
    uint64_t address, size;
    const struct far_page *far_pages;
    size_t far_page_count;
};

/* The first far page that ends above the address, or null. */
const struct far_page *stack_far_page(const struct stack_copy *stack, uint64_t address);

static inline bool stack_read(const struct stack_copy *stack, uint64_t address, uint64_t *value)
{
    const uint8_t *bytes = stack->bytes;
    uint64_t within = address - stack->address;
    if (within >= stack->size || stack->size - within < sizeof *value) {
        const struct far_page *page = stack_far_page(stack, address);
        if (!page || address - page->address > sizeof page->bytes - sizeof *value)
            return false;
        bytes = page->bytes;
        within = address - page->address;
    }
    __builtin_memcpy(value, bytes + within, sizeof *value);
    return true;
}

/* A frame's *base* is the stack pointer before the call that made it, which DWARF calls the CFA. */
struct frame_rule {
    bool has_tables;
    bool is_root;          /* It has no caller. */
    bool is_signal;        /* Its caller was interrupted, and made no call. */
    uint8_t base_register; /* REGISTERS if the base takes an expression. */
    int32_t base_offset;
    uint32_t saved, computed;   /* The registers that lie at an offset, or take an expression. */
    int16_t offsets[REGISTERS]; /* From the base. */
    Dwarf_Frame *frame;         /* Kept only for expressions. */
};

/* It lasts as long as the binary. */
const struct frame_rule *frame_rule_at(struct binary *binary, uint64_t address);
void frame_rules_free(struct binary *binary);

/* False if that needs a register that is unknown, or bytes that were not copied. */
bool frame_rule_base(const struct frame_rule *rule, const struct stack_copy *stack,
                     const struct registers *own, uint64_t *base);

/* The caller's registers, as far as they can be known. */
struct registers frame_rule_restore(const struct frame_rule *rule, const struct stack_copy *stack,
                                    const struct registers *own, uint64_t base);

#endif
