/* The function symbols of an ELF file, with the best name for each address. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_TABLE_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_TABLE_H

#include <libelf.h>
#include <stdint.h>

struct symbol_table;

struct function_symbol {
    uint64_t start, end;
    const char *name; /* As the file has it. */
};

/* It borrows both files. `debug_elf` may be null. */
struct symbol_table *symbol_table_read(Elf *elf, Elf *debug_elf);
void symbol_table_free(struct symbol_table *table);

/* Null if no symbol holds the address. */
const struct function_symbol *symbol_table_find(struct symbol_table *table, uint64_t address);

/* Gives "malloc" for "__libc_malloc". A name that is not an internal alias is returned as it is. */
const char *symbol_table_public_name(const struct symbol_table *table, const char *name);

#endif
