#include "cli/stacks/unwinder/symbols/symbols.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/symbols/debug_file.h"
#include "cli/stacks/unwinder/symbols/demangle.h"
#include "cli/stacks/unwinder/symbols/dwarf.h"
#include "cli/stacks/unwinder/symbols/plt.h"
#include "cli/stacks/unwinder/symbols/table.h"

#include <string.h>

struct symbols {
    Elf *elf;
    char *path;
    struct debug_file debug_file;
    struct symbol_table *table;
    struct debug_info *info;
    bool has_tried_info;
    char *texts[MOST_INLINED_PLACES]; /* The names that were made for the last answer. */
};

struct symbols *symbols_open(Elf *elf, const char *path)
{
    struct symbols *symbols = memory_need(calloc(1, sizeof *symbols));
    symbols->elf = elf;
    symbols->path = path ? memory_need(strdup(path)) : NULL;
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < MOST_INLINED_PLACES; i++)
        free(symbols->texts[i]);
    debug_info_close(symbols->info);
    symbol_table_free(symbols->table);
    debug_file_close(&symbols->debug_file);
    free(symbols->path);
    free(symbols);
}

static struct symbol_table *table_of(struct symbols *symbols)
{
    if (!symbols->table) {
        symbols->debug_file = debug_file_find(symbols->elf, symbols->path);
        symbols->table = symbol_table_read(symbols->elf, symbols->debug_file.elf);
    }
    return symbols->table;
}

/* The table must have been read. */
static struct debug_info *info_of(struct symbols *symbols)
{
    if (!symbols->has_tried_info) {
        symbols->has_tried_info = true;
        symbols->info = debug_info_open(symbols->elf, symbols->path);
        if (!symbols->info && symbols->debug_file.elf)
            symbols->info = debug_info_open(symbols->debug_file.elf, symbols->debug_file.path);
    }
    return symbols->info;
}

static const char *keep_text(struct symbols *symbols, size_t place, char *text)
{
    free(symbols->texts[place]);
    return symbols->texts[place] = text;
}

static char *stub_name(const char *target)
{
    char *function = symbol_demangle(target), *name = memory_format("%s@plt", function);
    free(function);
    return name;
}

/* DWARF that is only for lines, as from -gline-tables-only, has no namespaces or classes. */
static bool lacks_qualifier(const char *described, const char *demangled)
{
    const char *colons = strstr(demangled, "::");
    return !strstr(described, "::") && colons && colons < demangled + strcspn(demangled, "<") + 1;
}

size_t symbols_find(struct symbols *symbols, uint64_t address,
                    struct source_place places[static MOST_INLINED_PLACES])
{
    struct symbol_table *table = table_of(symbols);
    places[0] = (struct source_place){0};
    const char *target = plt_target(symbols->elf, table, address);
    if (target) {
        places[0].function = keep_text(symbols, 0, stub_name(target));
        return 1;
    }
    struct debug_info *info = info_of(symbols);
    size_t count = info ? debug_info_find(info, address, places) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = places[i].function;
        const char *public = name ? symbol_table_public_name(table, name) : NULL;
        if (public != name)
            places[i].function = keep_text(symbols, i, symbol_demangle(public));
    }
    const struct function_symbol *symbol = symbol_table_find(table, address);
    const char *described = places[0].function;
    if (symbol && (!described || !strstr(described, "::"))) {
        char *demangled = symbol_demangle(symbol->name);
        if (!described || lacks_qualifier(described, demangled))
            places[0].function = keep_text(symbols, 0, demangled);
        else
            free(demangled);
    }
    return count > 0 ? count : 1;
}

const char *symbols_table_name(struct symbols *symbols, uint64_t address)
{
    const char *target = plt_target(symbols->elf, table_of(symbols), address);
    const struct function_symbol *symbol =
        target ? NULL : symbol_table_find(symbols->table, address);
    return symbol ? symbol->name : target;
}

bool symbols_extent(struct symbols *symbols, uint64_t address, uint64_t *start, uint64_t *end)
{
    const struct function_symbol *symbol = symbol_table_find(table_of(symbols), address);
    if (symbol) {
        *start = symbol->start;
        *end = symbol->end;
    }
    return symbol;
}
