/* The stubs through which x86-64 code calls another file's functions. They have no symbols. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_PLT_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_PLT_H

#include "cli/stacks/unwinder/symbols/table.h"

/* The symbol that the stub at the address jumps to. Null if no stub is there. */
const char *plt_target(Elf *elf, struct symbol_table *table, uint64_t address);

#endif
