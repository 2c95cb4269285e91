#include "cli/stacks/unwinder/symbols/dwarf_index.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/address_ranges.h"

#include <dwarf.h>

enum {
    MOST_NESTING = 256
};

/* A unit holds functions, and a function holds inlined calls. */
struct node {
    Dwarf_Die die;
    size_t caller; /* For an inlined call, the node that it lies in. */
    bool is_read;
    struct address_ranges inner; /* A value is a position in `nodes`. */
};

struct die_index {
    Dwarf *dwarf;
    struct address_ranges units; /* A value is the offset of a unit's entry. */
    bool has_every_unit;
    struct lw_index node_by_unit;
    struct node *nodes;
    size_t count;
};

/* A linker puts the code that it has discarded at 0 or 1. */
static bool is_kept(Dwarf_Addr start)
{
    return start > 1;
}

static bool add_ranges_of(Dwarf_Die *die, struct address_ranges *ranges, uint64_t value)
{
    size_t before = ranges->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (is_kept(start))
            address_ranges_add(ranges, start, end, value);
    return ranges->count > before;
}

struct die_index *die_index_open(Dwarf *dwarf)
{
    struct die_index *index = memory_need(calloc(1, sizeof *index));
    index->dwarf = dwarf;
    Dwarf_Aranges *listed;
    size_t count;
    if (dwarf_getaranges(dwarf, &listed, &count) != 0)
        return index;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Word size;
        Dwarf_Off unit;
        if (dwarf_getarangeinfo(dwarf_onearange(listed, i), &start, &size, &unit) == 0 &&
            is_kept(start))
            address_ranges_add(&index->units, start, start + size, unit);
    }
    return index;
}

void die_index_close(struct die_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->count; i++)
        address_ranges_free(&index->nodes[i].inner);
    free(index->nodes);
    address_ranges_free(&index->units);
    lw_index_free(&index->node_by_unit);
    free(index);
}

/* Clang leaves its units out of .debug_aranges. */
static void add_unlisted_units(struct die_index *index)
{
    struct lw_index listed = {0};
    for (size_t i = 0; i < index->units.count; i++)
        memory_place(&listed, index->units.items[i].value, 0);
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        if (die.addr && lw_index_get(&listed, dwarf_dieoffset(&die)) == UINT32_MAX)
            add_ranges_of(&die, &index->units, dwarf_dieoffset(&die));
    lw_index_free(&listed);
    index->has_every_unit = true;
}

static bool find_unit(struct die_index *index, uint64_t address, Dwarf_Die *unit)
{
    const struct address_range *range = address_ranges_find(&index->units, address);
    if (!range && !index->has_every_unit) {
        add_unlisted_units(index);
        range = address_ranges_find(&index->units, address);
    }
    return range && dwarf_offdie(index->dwarf, range->value, unit);
}

/* False if the entry has no code. */
static bool add_node(struct die_index *index, size_t owner, size_t caller, Dwarf_Die *die)
{
    if (!add_ranges_of(die, &index->nodes[owner].inner, index->count))
        return false;
    *MEMORY_PUSH(index->nodes, index->count) = (struct node){.die = *die, .caller = caller};
    return true;
}

/* A function may lie in a namespace, a class or another function. */
static void add_functions(struct die_index *index, size_t unit, Dwarf_Die *parent, int nesting)
{
    Dwarf_Die die;
    if (nesting == MOST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_declaration))
            continue;
        if (tag == DW_TAG_subprogram)
            add_node(index, unit, unit, &die);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
            tag == DW_TAG_enumeration_type || tag == DW_TAG_lexical_block)
            add_functions(index, unit, &die, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

/* A call comes after the one that it lies in, so the last that holds an address is the innermost.
 */
static void add_inlined_calls(struct die_index *index, size_t function, size_t caller,
                              Dwarf_Die *parent, int nesting)
{
    Dwarf_Die die;
    if (nesting == MOST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && add_node(index, function, caller, &die))
            add_inlined_calls(index, function, index->count - 1, &die, nesting + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block)
            add_inlined_calls(index, function, caller, &die, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static size_t read_unit(struct die_index *index, Dwarf_Die *unit)
{
    size_t at = memory_place(&index->node_by_unit, dwarf_dieoffset(unit), index->count);
    if (at == index->count) {
        MEMORY_PUSH(index->nodes, index->count)->die = *unit;
        uint8_t type;
        Dwarf_Die split; /* With -gsplit-dwarf, the functions are in a file beside the object. */
        bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                        type == DW_UT_skeleton && split.addr;
        add_functions(index, at, is_split ? &split : unit, 0);
    }
    return at;
}

static size_t innermost_call(struct die_index *index, size_t function, uint64_t address)
{
    if (!index->nodes[function].is_read) {
        index->nodes[function].is_read = true;
        Dwarf_Die die = index->nodes[function].die;
        add_inlined_calls(index, function, function, &die, 0);
    }
    const struct address_range *range = address_ranges_find(&index->nodes[function].inner, address);
    return range ? range->value : function;
}

bool die_index_find(struct die_index *index, uint64_t address, struct die_path *path)
{
    path->count = 0;
    if (!find_unit(index, address, &path->unit))
        return false;
    size_t unit = read_unit(index, &path->unit);
    const struct address_range *range = address_ranges_find(&index->nodes[unit].inner, address);
    if (!range)
        return true;
    size_t function = range->value, call = innermost_call(index, function, address);
    path->count = 1;
    for (size_t at = call; at != function && path->count < MOST_INLINED_PLACES; path->count++)
        at = index->nodes[at].caller;
    path->functions[0] = index->nodes[function].die;
    for (size_t i = path->count - 1; i > 0; i--, call = index->nodes[call].caller)
        path->functions[i] = index->nodes[call].die;
    return true;
}
