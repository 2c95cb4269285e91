#include "cli/stacks/unwinder/walk.h"

#include "cli/stacks/unwinder/instructions.h"

enum {
    WORD = 8,
    REGISTER_RCX = 2,
    MOST_STEPS = 20000,
    MOST_GUESSES = 64,     /* In one stack. */
    CHECKED_LINKS = 2,     /* After a guess, none of so many may be a call of something else. */
    CONVINCING_FRAMES = 8, /* After a guess, so many will do in place of the root. */
    NEAR_BYTES = 1024,     /* Within so many, a call of this very function beats an earlier word. */
    SAVED_BYTES = 256,
    MOST_ALIGNMENT = 8192,
    ENTRY_BYTES = 96, /* The loader's entry has no tables. */
    FRAME_POINTER_BIT = 1 << REGISTER_FRAME
};

enum outcome {
    REACHED_ROOT,
    STOPPED,
    REFUTED /* The latest guess was wrong. */
};

struct position {
    struct registers registers;
    bool has_returned;      /* Its pc follows an instruction of its own. */
    uint64_t frame_pointer; /* What rbp was before code that may have changed it, or 0. */
    uint64_t untabled_base; /* Of that code, if what rbp was within it is known. Otherwise 0. */
    size_t guesses;
    size_t guessed_at; /* The latest frame whose caller was guessed, if any was. */
};

static const struct frame_rule no_rule;

static enum outcome follow(struct walk *walk, struct position position);

static struct code_place locate(const struct walk *walk, uint64_t address)
{
    return (struct code_place){modules_find(walk->modules, address), address};
}

static const struct frame_rule *rule_of(struct code_place place)
{
    return place.module ? frame_rule_at(place.module->binary, place.address - place.module->bias)
                        : &no_rule;
}

static bool is_signal_return(struct code_place returned_to)
{
    returned_to.address--;
    return rule_of(returned_to)->is_signal;
}

static enum link judge(const struct walk *walk, struct code_place callee, uint64_t word)
{
    struct code_place returned_to = locate(walk, word);
    if (!returned_to.module)
        return walk->jit && perf_map_find(walk->jit, word) ? LINK_REMOTE : LINK_NONE;
    enum link link = link_between(callee, returned_to);
    return link == LINK_NONE && is_signal_return(returned_to) ? LINK_REMOTE : link;
}

/* Goes on as if the innermost frame so far had this base. False if that proves wrong. */
static bool try_base(struct walk *walk, const struct position *own, uint64_t base, bool is_guess,
                     enum outcome *outcome)
{
    size_t count = walk->count;
    struct native_frame *frame = &walk->frames[count - 1];
    const struct frame_rule *rule = rule_of(frame->place);
    struct position caller = *own;
    caller.registers = frame_rule_restore(rule, &walk->stack, &own->registers, base);
    if (!rule->has_tables) {
        caller.registers.known = 1U << REGISTER_STACK;
        bool is_known = own->registers.known & FRAME_POINTER_BIT || own->untabled_base;
        caller.untabled_base = is_known ? base : 0;
        if (own->frame_pointer + 2 * WORD == base)
            stack_read(&walk->stack, own->frame_pointer, &caller.frame_pointer);
    }
    if (!stack_read(&walk->stack, base - WORD, &caller.registers.values[REGISTER_PC]))
        return false;
    caller.has_returned = true;
    caller.guesses++;
    caller.guessed_at = count - 1;
    *outcome = follow(walk, caller);
    if (*outcome == REACHED_ROOT ||
        (*outcome == STOPPED && walk->count >= count + CONVINCING_FRAMES)) {
        frame->end = base;
        frame->is_guessed = is_guess;
        return true;
    }
    walk->count = count;
    return false;
}

static enum link judge_base(const struct walk *walk, uint64_t base)
{
    uint64_t word;
    return stack_read(&walk->stack, base - WORD, &word)
               ? judge(walk, walk->frames[walk->count - 1].place, word)
               : LINK_NONE;
}

static bool aligns_stack(const struct frame_rule *rule)
{
    return rule->has_tables && rule->base_register == REGISTERS && !rule->is_signal &&
           rule->computed & FRAME_POINTER_BIT;
}

/* The lowest that the base of a frame can be. With `is_exact`, it is that unless the function has
 * grown or aligned its stack since its prologue. */
static uint64_t least_base(struct code_place place, uint64_t pointer, bool *is_exact)
{
    const struct frame_rule *rule = rule_of(place);
    int64_t lowest = -WORD;
    for (size_t i = 0; i < REGISTERS; i++)
        if (rule->saved >> i & 1 && rule->offsets[i] < lowest)
            lowest = rule->offsets[i];
    *is_exact = false;
    bool is_plain = rule->base_register == REGISTER_FRAME && rule->base_offset == 2 * WORD;
    if (!rule->has_tables || !(is_plain || aligns_stack(rule)))
        return pointer + WORD;
    const struct binary *binary = place.module->binary;
    uint64_t address = place.address - place.module->bias, bytes;
    bool is_read = instructions_frame_bytes(binary, binary_between_starts(binary, address).start,
                                            address, (uint64_t)-lowest, &bytes);
    *is_exact = is_read && is_plain;
    return pointer + (is_read ? bytes : (uint64_t)-lowest);
}

/* Code with no tables has either left rbp alone, or saved it close to its return address. */
static bool was_kept(const struct walk *walk, const struct position *own, uint64_t frame_pointer)
{
    uint64_t word = own->frame_pointer;
    for (uint64_t below = 2 * WORD; below <= SAVED_BYTES && word != frame_pointer; below += WORD)
        stack_read(&walk->stack, own->untabled_base - below, &word);
    return word == frame_pointer || !own->untabled_base;
}

/* A function that aligns its stack copies its return address to just above its frame pointer. Its
 * tables then lead from there to the true base, which must have the same. */
static bool try_aligned(struct walk *walk, struct position own, uint64_t copy_base,
                        enum outcome *outcome)
{
    uint64_t base, copy, original;
    own.registers.values[REGISTER_FRAME] = copy_base - 2 * WORD;
    own.registers.known |= FRAME_POINTER_BIT;
    return frame_rule_base(rule_of(walk->frames[walk->count - 1].place), &walk->stack,
                           &own.registers, &base) &&
           base > copy_base && base - copy_base <= MOST_ALIGNMENT &&
           stack_read(&walk->stack, copy_base - WORD, &copy) &&
           stack_read(&walk->stack, base - WORD, &original) && copy == original &&
           try_base(walk, &own, base, true, outcome);
}

/* Tries each base up to `most` whose link is within these bounds. */
static bool search(struct walk *walk, const struct position *own, uint64_t least, uint64_t most,
                   enum link weakest, enum link strongest, enum outcome *outcome)
{
    const struct frame_rule *rule = rule_of(walk->frames[walk->count - 1].place);
    bool is_aligned = aligns_stack(rule);
    bool has_frame_pointer =
        is_aligned || (rule->has_tables && rule->base_register == REGISTER_FRAME);
    for (uint64_t base = least; base <= most && base >= least && walk->steps_left; base += WORD) {
        /* Only a frame pointer can vouch for a base beyond a gap in the copy. */
        uint64_t word;
        if (!stack_read(&walk->stack, base - WORD, &word)) {
            const struct far_page *next = stack_far_page(&walk->stack, base - WORD);
            if (!next || next->address < base || !has_frame_pointer)
                break;
            base = next->address;
            continue;
        }
        enum link link = judge_base(walk, base);
        if (link >= weakest && link <= strongest &&
            (!has_frame_pointer || was_kept(walk, own, base - 2 * WORD)) &&
            (is_aligned ? try_aligned(walk, *own, base, outcome)
                        : try_base(walk, own, base, true, outcome)))
            return true;
    }
    return false;
}

/* The innermost frame so far has no tables, or they need a register that is unknown. */
static enum outcome guess(struct walk *walk, struct position own)
{
    struct code_place place = walk->frames[walk->count - 1].place;
    const struct frame_rule *rule = rule_of(place);
    uint64_t pointer = own.registers.values[REGISTER_STACK];
    if (own.registers.known & FRAME_POINTER_BIT)
        own.frame_pointer = own.registers.values[REGISTER_FRAME];
    enum outcome outcome;
    bool is_exact;
    uint64_t least = least_base(place, pointer, &is_exact), base = own.frame_pointer + 2 * WORD;
    bool has_frame_pointer =
        rule->has_tables ? rule->base_register == REGISTER_FRAME : !place.module;
    /* JIT compilers keep frame pointers, and not all of them name their code. */
    if (has_frame_pointer && own.frame_pointer >= pointer && base >= least &&
        (!place.module || judge_base(walk, base) >= LINK_REMOTE)) {
        struct position same = own;
        same.guesses -= !place.module && same.guesses;
        if (try_base(walk, &same, base, true, &outcome))
            return outcome;
    }
    if (own.guesses >= MOST_GUESSES ||
        (aligns_stack(rule) && own.registers.known & FRAME_POINTER_BIT))
        return STOPPED;
    enum link link = judge_base(walk, least);
    if (is_exact && link >= LINK_REMOTE &&
        try_base(walk, &own, least, link < LINK_CERTAIN, &outcome))
        return outcome;
    bool is_found =
        search(walk, &own, least, least + NEAR_BYTES, LINK_CERTAIN, LINK_CERTAIN, &outcome) ||
        search(walk, &own, least, UINT64_MAX, LINK_POSSIBLE, LINK_CERTAIN, &outcome) ||
        search(walk, &own, least, UINT64_MAX, LINK_REMOTE, LINK_REMOTE, &outcome);
    return is_found ? outcome : STOPPED;
}

/* Frames that have returned leave a chain that can look whole. It joins the true one where that
 * calls the function whose caller was guessed. */
static bool refutes_guess(const struct walk *walk, const struct position *position, uint64_t word)
{
    enum link link = judge(walk, walk->frames[walk->count - 1].place, word);
    if (!locate(walk, word).module)
        return !walk->has_jit;
    if (link == LINK_CERTAIN)
        return false;
    if (link <= LINK_ELSEWHERE && walk->count - position->guessed_at <= CHECKED_LINKS + 1)
        return true;
    return judge(walk, walk->frames[position->guessed_at].place, word) == LINK_CERTAIN;
}

/* makecontext starts a stack with the address of a function, which no call put there. */
static bool is_start_of_context(struct code_place place)
{
    uint64_t address = place.address - place.module->bias, target;
    return binary_between_starts(place.module->binary, address).start == address &&
           instructions_call_before(place.module->binary, address, &target) == NO_CALL &&
           !is_signal_return(place);
}

static bool is_entry(struct code_place place)
{
    return place.module && place.module->binary->entry &&
           place.address - place.module->bias - place.module->binary->entry < ENTRY_BYTES;
}

static enum outcome follow(struct walk *walk, struct position position)
{
    struct registers *own = &position.registers;
    for (; walk->count < MOST_NATIVE_FRAMES && walk->steps_left; walk->steps_left--) {
        uint64_t pc = own->values[REGISTER_PC], base;
        struct code_place place = locate(walk, pc - position.has_returned);
        const struct frame_rule *rule = rule_of(place);
        struct native_frame *frame = &walk->frames[walk->count++];
        *frame = (struct native_frame){place, own->values[REGISTER_STACK], false};
        walk->has_jit |= !place.module && !position.guesses;
        if (walk->count > 1 && position.has_returned && place.module && !rule->has_tables &&
            is_start_of_context((struct code_place){place.module, pc})) {
            frame->place.address = pc;
            return REACHED_ROOT;
        }
        if (rule->is_root || (!rule->has_tables && is_entry(place)))
            return REACHED_ROOT;
        if (!frame_rule_base(rule, &walk->stack, own, &base)) {
            walk->steps_left--;
            return guess(walk, position);
        }
        struct registers caller = frame_rule_restore(rule, &walk->stack, own, base);
        /* vfork has taken its return address off the stack. */
        bool has_risen = base > frame->end || (walk->count == 1 && base == frame->end);
        if (!(caller.known >> REGISTER_PC & 1) || !(has_risen || rule->is_signal))
            return STOPPED;
        frame->end = base;
        if (!caller.values[REGISTER_PC])
            return position.guesses ? STOPPED : REACHED_ROOT;
        if (position.guesses && !rule->is_signal &&
            refutes_guess(walk, &position, caller.values[REGISTER_PC]))
            return REFUTED;
        *own = caller;
        position.has_returned = !rule->is_signal;
    }
    return STOPPED;
}

/* Without the code, the registers are believed. */
static bool may_follow_system_call(struct code_place place)
{
    const uint8_t *code =
        place.module ? binary_bytes(place.module->binary, place.address - place.module->bias - 2, 2)
                     : NULL;
    return !code || (code[0] == 0x0f && code[1] == 0x05);
}

/* The syscall instruction leaves its return address in rcx, as does a jump or a call through rcx.
 * A blocked thread has no rcx, and has arguments only in a system call. */
static bool is_after_system_call(const struct walk *walk, const struct registers *registers)
{
    uint64_t pc = registers->values[REGISTER_PC];
    if (!(registers->known >> REGISTER_RCX & 1))
        return registers->known >> REGISTER_FIRST_ARGUMENT & 1;
    return registers->values[REGISTER_RCX] == pc && may_follow_system_call(locate(walk, pc));
}

bool walk_stack(struct walk *walk, const struct registers *registers)
{
    walk->count = 0;
    walk->steps_left = MOST_STEPS;
    struct position first = {*registers, .has_returned = is_after_system_call(walk, registers)};
    return follow(walk, first) == REACHED_ROOT;
}
