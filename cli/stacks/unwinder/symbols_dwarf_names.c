#include "cli/stacks/unwinder/symbols_dwarf_names.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/symbols_demangle.h"

#include <dwarf.h>
#include <string.h>

enum {
    MOST_REFERENCES = 8, /* Damaged entries may refer to each other in a circle. */
    MOST_PARENTS = 32,
    MOST_ENCLOSING_FUNCTIONS = 8,
};

struct parent {
    Dwarf_Die die;
    unsigned unnamed_number; /* Its place among the classes beside it that have no name. */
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
static size_t find_parents(Dwarf_Die *die, struct parent parents[static MOST_PARENTS])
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
        unsigned unnamed = 0;
        do {
            at = next;
            unnamed += is_class(&at) && !dwarf_hasattr(&at, DW_AT_name);
        } while (dwarf_siblingof(&at, &next) == 0 && dwarf_dieoffset(&next) <= target);
        if (dwarf_dieoffset(&at) >= target)
            break;
        parents[count++] = (struct parent){at, unnamed};
    }
    return count;
}

static char *function_name(Dwarf_Die *function, int enclosing_left);

/* Null for a parent that adds nothing to a name, such as a block. */
static char *parent_name(struct parent *parent, bool holds_call_operator, int enclosing_left)
{
    int tag = dwarf_tag(&parent->die);
    if (tag == DW_TAG_subprogram)
        return enclosing_left > 0 ? function_name(&parent->die, enclosing_left - 1) : NULL;
    if (tag != DW_TAG_namespace && tag != DW_TAG_module && !is_class(&parent->die))
        return NULL;
    const char *name = dwarf_diename(&parent->die);
    if (name)
        return memory_format("%s", name);
    if (tag == DW_TAG_namespace)
        return memory_format("(anonymous namespace)");
    return memory_format("{%s#%u}", holds_call_operator ? "lambda" : "unnamed type",
                         parent->unnamed_number);
}

/* GCC gives no symbol for a function that other files cannot call. */
static char *qualified_name(Dwarf_Die *declaration, const char *own, int enclosing_left)
{
    struct parent parents[MOST_PARENTS];
    size_t count = find_parents(declaration, parents);
    bool is_call_operator = strncmp(own, "operator()", strlen("operator()")) == 0;
    char *name = memory_format("%s", own);
    for (size_t i = count; i-- > 0;) {
        char *parent = parent_name(&parents[i], is_call_operator && i + 1 == count, enclosing_left);
        if (parent) {
            char *longer = memory_format("%s::%s", parent, name);
            free(parent);
            free(name);
            name = longer;
        }
        if (dwarf_tag(&parents[i].die) == DW_TAG_subprogram)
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
