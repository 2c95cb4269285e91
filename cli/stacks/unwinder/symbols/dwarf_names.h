/* The names of the functions that DWARF describes. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_DWARF_NAMES_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_DWARF_NAMES_H

#include "base/index.h"

#include <elfutils/libdw.h>

/* Those that have been worked out. A zeroed struct is empty. */
struct die_names {
    char **names;
    size_t count;
    struct lw_index by_declaration;
};

/* The same for every copy of a function, inlined or not. Null if it has none. */
const char *die_names_get(struct die_names *names, Dwarf_Die *function);

void die_names_free(struct die_names *names);

#endif
