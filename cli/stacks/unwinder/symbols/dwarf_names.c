#include "cli/stacks/unwinder/symbols/dwarf_names.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/symbols/demangle.h"

#include <dwarf.h>
#include <string.h>

enum {
    MOST_REFERENCES = 8, /* Damaged entries may refer to each other in a circle. */
    MOST_PARENTS = 32,
    MOST_ENCLOSING_FUNCTIONS = 8,
};

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int i = 0; i < MOST_REFERENCES; i++) {
        Dwarf_Attribute link;
        Dwarf_Die target;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
             !dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &target))
            break;
        die = target;
    }
    return die;
}

static const char *mangled_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (!name)
        name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
    return name && symbol_is_mangled(name) ? name : NULL;
}

static bool is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Entries hold no link to their parent, but each lies between its parent and that one's sibling.
 * The outermost comes first. */
static size_t find_parents(Dwarf_Die *die, Dwarf_Die parents[static MOST_PARENTS])
{
    Dwarf_Die at, next;
    size_t count = 0;
    if (!dwarf_diecu(die, &at, NULL, NULL))
        return 0;
    int language = dwarf_srclang(&at);
    if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
        return 0;
    Dwarf_Off target = dwarf_dieoffset(die);
    while (count < MOST_PARENTS && dwarf_child(&at, &next) == 0) {
        do
            at = next;
        while (dwarf_siblingof(&at, &next) == 0 && dwarf_dieoffset(&next) <= target);
        if (dwarf_dieoffset(&at) >= target)
            break;
        parents[count++] = at;
    }
    return count;
}

/* Counts those in `scope` and its blocks, up to the entry at `last`. */
static unsigned count_unnamed_classes(Dwarf_Die *scope, Dwarf_Off last, int blocks_left)
{
    unsigned count = 0;
    Dwarf_Die die;
    if (blocks_left == 0 || dwarf_child(scope, &die) != 0)
        return 0;
    do {
        if (dwarf_tag(&die) == DW_TAG_lexical_block)
            count += count_unnamed_classes(&die, last, blocks_left - 1);
        count += is_class(&die) && !dwarf_hasattr(&die, DW_AT_name);
    } while (dwarf_siblingof(&die, &die) == 0 && dwarf_dieoffset(&die) <= last);
    return count;
}

static unsigned unnamed_class_number(Dwarf_Die *parents, size_t at)
{
    size_t inner = at;
    while (inner > 0 && dwarf_tag(&parents[inner - 1]) == DW_TAG_lexical_block)
        inner--;
    Dwarf_Die unit;
    Dwarf_Die *scope = inner > 0 ? &parents[inner - 1] : dwarf_diecu(parents, &unit, NULL, NULL);
    return count_unnamed_classes(scope, dwarf_dieoffset(&parents[at]), MOST_PARENTS);
}

static char *function_name(Dwarf_Die *function, int enclosing_left);

/* Null for a parent that adds nothing to a name, such as a block. */
static char *parent_name(Dwarf_Die *parents, size_t at, bool is_lambda, int enclosing_left)
{
    Dwarf_Die *parent = &parents[at];
    int tag = dwarf_tag(parent);
    if (tag == DW_TAG_subprogram)
        return enclosing_left > 0 ? function_name(parent, enclosing_left - 1) : NULL;
    if (tag != DW_TAG_namespace && tag != DW_TAG_module && !is_class(parent))
        return NULL;
    const char *name = dwarf_diename(parent);
    if (name)
        return memory_format("%s", name);
    if (tag == DW_TAG_namespace)
        return memory_format("(anonymous namespace)");
    return memory_format("{%s#%u}", is_lambda ? "lambda" : "unnamed type",
                         unnamed_class_number(parents, at));
}

/* GCC gives no symbol for a function that other files cannot call. */
static char *qualified_name(Dwarf_Die *declaration, const char *own, int enclosing_left)
{
    Dwarf_Die parents[MOST_PARENTS];
    size_t count = find_parents(declaration, parents);
    bool is_call_operator = strncmp(own, "operator()", strlen("operator()")) == 0;
    char *name = memory_format("%s", own);
    for (size_t i = count; i-- > 0;) {
        char *parent = parent_name(parents, i, is_call_operator && i + 1 == count, enclosing_left);
        if (parent) {
            char *longer = memory_format("%s::%s", parent, name);
            free(parent);
            free(name);
            name = longer;
        }
        if (dwarf_tag(&parents[i]) == DW_TAG_subprogram)
            break;
    }
    char *shortened = symbol_shorten(name);
    free(name);
    return shortened;
}

static char *function_name(Dwarf_Die *function, int enclosing_left)
{
    const char *mangled = mangled_name(function), *own = dwarf_diename(function);
    if (mangled)
        return symbol_demangle(mangled);
    if (!own || !*own)
        return NULL;
    Dwarf_Die declaration = declaration_of(*function);
    return qualified_name(&declaration, own, enclosing_left);
}

const char *die_names_get(struct die_names *names, Dwarf_Die *function)
{
    uintptr_t key = (uintptr_t)declaration_of(*function).addr;
    uint32_t at = memory_place(&names->by_declaration, key, names->count);
    if (at == names->count) {
        char *name = function_name(function, MOST_ENCLOSING_FUNCTIONS);
        *MEMORY_PUSH(names->names, names->count) = name;
    }
    return names->names[at];
}

void die_names_free(struct die_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->names[i]);
    free(names->names);
    lw_index_free(&names->by_declaration);
}
