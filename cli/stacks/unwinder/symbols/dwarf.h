/* The inlined functions, files and lines that an ELF file's DWARF gives. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_DWARF_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_DWARF_H

#include "cli/stacks/unwinder/symbols/symbols.h"

struct debug_info;

/* It borrows `elf`. Null if the file has no DWARF that can be read. */
struct debug_info *debug_info_open(Elf *elf, const char *path);
void debug_info_close(struct debug_info *info);

/* As symbols_find, but it gives no place for an address that it does not know. */
size_t debug_info_find(struct debug_info *info, uint64_t address,
                       struct source_place places[static MOST_INLINED_PLACES]);

#endif
