/* The functions, files and lines of the code in one ELF file. Addresses are the file's own. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_SYMBOLS_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_SYMBOLS_H

#include <libelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_INLINED_PLACES = 32
};

struct symbols;

struct source_place {
    const char *function; /* Demangled and qualified, with no parameters. Null if it is unknown. */
    const char *file;     /* Null if it is unknown. */
    uint32_t line;
};

/* It borrows `elf`, and reads nothing until it is asked. `path` leads to separate debug files. */
struct symbols *symbols_open(Elf *elf, const char *path);
void symbols_close(struct symbols *symbols);

/* Gives at least one place: the function that holds the address, and then each that is inlined in
 * the one before. The texts last until the next call. */
size_t symbols_find(struct symbols *symbols, uint64_t address,
                    struct source_place places[static MOST_INLINED_PLACES]);

/* The name of the function symbol that holds the address, or of a stub's target, as the file has
 * it. It may be null. Like the next, this reads no DWARF. */
const char *symbols_table_name(struct symbols *symbols, uint64_t address);

/* The extent of the function symbol that holds the address. False if none does. */
bool symbols_extent(struct symbols *symbols, uint64_t address, uint64_t *start, uint64_t *end);

#endif
