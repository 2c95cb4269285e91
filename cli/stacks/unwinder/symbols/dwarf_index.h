/* Finds the DWARF entries that describe an address. It reads a unit, and then a function, only when
 * an address lies in it. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_DWARF_INDEX_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_DWARF_INDEX_H

#include "cli/stacks/unwinder/symbols/symbols.h"

#include <elfutils/libdw.h>

struct die_index;

struct die_path {
    Dwarf_Die unit;
    Dwarf_Die functions[MOST_INLINED_PLACES]; /* Each is inlined in the one before. */
    size_t count;                             /* Of too many, those in the middle are left out. */
};

/* It borrows `dwarf`. */
struct die_index *die_index_open(Dwarf *dwarf);
void die_index_close(struct die_index *index);

/* False if no unit holds the address. A unit may have lines and no functions. */
bool die_index_find(struct die_index *index, uint64_t address, struct die_path *path);

#endif
