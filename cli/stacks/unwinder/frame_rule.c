#include "cli/stacks/unwinder/frame_rule.h"

#include "cli/memory.h"

#include <dwarf.h>

enum {
    /* rbx, rbp and r12 to r15. */
    PRESERVED_REGISTERS = 1 << 3 | 1 << REGISTER_FRAME | 15 << 12,
    MOST_OPERANDS = 16
};

struct evaluation {
    const struct stack_copy *stack;
    const struct registers *registers;
    uint64_t base, operands[MOST_OPERANDS];
    size_t count;
    bool is_value; /* The result is not the value's address. */
};

const struct far_page *stack_far_page(const struct stack_copy *stack, uint64_t address)
{
    for (size_t i = 0; i < stack->far_page_count; i++)
        if (stack->far_pages[i].address + FAR_PAGE_BYTES > address)
            return &stack->far_pages[i];
    return NULL;
}

static bool push(struct evaluation *state, uint64_t value)
{
    if (state->count == MOST_OPERANDS)
        return false;
    state->operands[state->count++] = value;
    return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
    return number < REGISTERS && state->registers->known >> number & 1 &&
           push(state, state->registers->values[number] + offset);
}

static bool combine(struct evaluation *state, uint8_t operation)
{
    if (state->count < 2)
        return false;
    uint64_t right = state->operands[--state->count], *left = &state->operands[state->count - 1];
    switch (operation) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right % 64;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

/* These are the operations that compilers, linkers and glibc put in unwind tables. */
static bool apply(struct evaluation *state, const Dwarf_Op *op)
{
    uint64_t *top = &state->operands[state->count ? state->count - 1 : 0];
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(state, op->atom - (unsigned)DW_OP_lit0);
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return push(state, op->number);
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push_register(state, op->atom - (unsigned)DW_OP_breg0, op->number);
    state->is_value |= op->atom == DW_OP_regx || op->atom == DW_OP_stack_value;
    switch (op->atom) {
    case DW_OP_bregx:
        return push_register(state, op->number, op->number2);
    case DW_OP_regx:
        return push_register(state, op->number, 0);
    case DW_OP_call_frame_cfa:
        return push(state, state->base);
    case DW_OP_plus_uconst:
        *top += op->number;
        return state->count;
    case DW_OP_deref:
        return state->count && stack_read(state->stack, *top, top);
    case DW_OP_drop:
        return state->count && state->count--;
    case DW_OP_stack_value:
        return true;
    default:
        return combine(state, op->atom);
    }
}

static bool evaluate(struct evaluation *state, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
    for (size_t i = 0; i < count; i++)
        if (!apply(state, &ops[i]))
            return false;
    if (state->count)
        *result = state->operands[state->count - 1];
    return state->count;
}

/* libdw takes a register that the tables do not mention for undefined, even a preserved one. */
static void read_register(struct frame_rule *rule, Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return;
    rule->is_root |= number == REGISTER_PC && !count && ops;
    int64_t offset = count == 2 ? (int64_t)ops[1].number : 0;
    if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst &&
        offset == (int16_t)offset) {
        rule->saved |= 1U << number;
        rule->offsets[number] = (int16_t)offset;
    } else if (count) {
        rule->computed |= 1U << number;
    }
}

static void read_rule(struct frame_rule *rule, Dwarf_Frame *frame)
{
    Dwarf_Op *ops;
    size_t count;
    dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
    rule->has_tables = dwarf_frame_cfa(frame, &ops, &count) == 0 && count;
    bool is_simple = rule->has_tables && count == 1 && ops->atom == DW_OP_bregx &&
                     ops->number < REGISTERS && (int64_t)ops->number2 == (int32_t)ops->number2;
    rule->base_register = is_simple ? (uint8_t)ops->number : REGISTERS;
    rule->base_offset = is_simple ? (int32_t)ops->number2 : 0;
    for (int number = 0; number < REGISTERS; number++)
        if (number != REGISTER_STACK || rule->is_signal)
            read_register(rule, frame, number);
    if (is_simple && !rule->computed)
        free(frame);
    else
        rule->frame = frame;
}

const struct frame_rule *frame_rule_at(struct binary *binary, uint64_t address)
{
    uint32_t at = memory_place(&binary->rule_places, address, binary->rule_count);
    if (at < binary->rule_count)
        return binary->rules[at];
    struct frame_rule *rule = memory_need(calloc(1, sizeof *rule));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    *MEMORY_PUSH(binary->rules, binary->rule_count) = rule;
    Dwarf_Frame *frame;
    if ((binary->tables && dwarf_cfi_addrframe(binary->tables, address, &frame) == 0) ||
        (binary->debug_tables && dwarf_cfi_addrframe(binary->debug_tables, address, &frame) == 0))
        read_rule(rule, frame);
    return rule;
}

void frame_rules_free(struct binary *binary)
{
    for (size_t i = 0; i < binary->rule_count; i++) {
        free(binary->rules[i]->frame);
        free(binary->rules[i]);
    }
    free((void *)binary->rules);
    lw_index_free(&binary->rule_places);
}

bool frame_rule_base(const struct frame_rule *rule, const struct stack_copy *stack,
                     const struct registers *own, uint64_t *base)
{
    if (!rule->has_tables)
        return false;
    if (rule->base_register < REGISTERS) {
        *base = own->values[rule->base_register] + (uint64_t)(int64_t)rule->base_offset;
        return own->known >> rule->base_register & 1;
    }
    Dwarf_Op *ops;
    size_t count;
    return dwarf_frame_cfa(rule->frame, &ops, &count) == 0 &&
           evaluate(&(struct evaluation){.stack = stack, .registers = own}, ops, count, base);
}

static bool compute(const struct frame_rule *rule, struct evaluation state, int number,
                    uint64_t *value)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    return dwarf_frame_register(rule->frame, number, room, &ops, &count) == 0 &&
           evaluate(&state, ops, count, value) &&
           (state.is_value || stack_read(state.stack, *value, value));
}

struct registers frame_rule_restore(const struct frame_rule *rule, const struct stack_copy *stack,
                                    const struct registers *own, uint64_t base)
{
    struct registers caller = *own;
    uint32_t restored = rule->saved | rule->computed;
    caller.known = (own->known & PRESERVED_REGISTERS & ~restored) | 1U << REGISTER_STACK;
    caller.values[REGISTER_STACK] = base;
    for (; restored; restored &= restored - 1) {
        int number = __builtin_ctz(restored);
        uint64_t *value = &caller.values[number];
        bool is_known =
            rule->saved >> number & 1
                ? stack_read(stack, base + (uint64_t)(int64_t)rule->offsets[number], value)
                : compute(rule, (struct evaluation){.stack = stack, .registers = own, .base = base},
                          number, value);
        caller.known |= (uint32_t)is_known << number;
    }
    return caller;
}
