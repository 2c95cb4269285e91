#include "cli/stacks/unwinder/symbols/table.h"

#include "base/hash.h"
#include "cli/memory.h"
#include "cli/stacks/unwinder/address_ranges.h"
#include "cli/stacks/unwinder/symbols/demangle.h"

#include <gelf.h>
#include <limits.h>
#include <string.h>

struct entry {
    struct function_symbol symbol; /* One with no size ends with its section at first. */
    unsigned char binding;
    bool has_size;
};

struct alias {
    const char *internal, *public;
};

struct symbol_table {
    struct entry *entries;
    size_t count;
    struct address_ranges ranges; /* A value is a position in `entries`. */
    struct alias *aliases;
    size_t alias_count;
    struct lw_index alias_by_name;
};

static Elf_Scn *find_section(Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    return NULL;
}

/* 0 unless the symbol names code. Assembler may give a function no type. */
static uint64_t end_of_code_section(Elf *elf, const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    GElf_Shdr header;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
        !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) ||
        !(header.sh_flags & SHF_EXECINSTR) || symbol->st_value - header.sh_addr >= header.sh_size)
        return 0;
    return header.sh_addr + header.sh_size;
}

/* Returns whether the table is a full one. Those that are stripped lose the names of files. */
static bool add_symbols(struct symbol_table *table, Elf *elf, GElf_Word type)
{
    Elf_Scn *section = find_section(elf, type);
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    bool has_files = false, has_local_code = false;
    GElf_Sym symbol;
    for (int i = 0; data && i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
        has_files |= GELF_ST_TYPE(symbol.st_info) == STT_FILE;
        uint64_t section_end = end_of_code_section(elf, &symbol);
        const char *name = section_end ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
        if (!name || !*name || (*name == '.' && symbol.st_size == 0))
            continue;
        has_local_code |= GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        uint64_t end = symbol.st_size ? symbol.st_value + symbol.st_size : section_end;
        *MEMORY_PUSH(table->entries, table->count) = (struct entry){
            {symbol.st_value, end, name}, GELF_ST_BIND(symbol.st_info), symbol.st_size > 0};
    }
    return has_files && has_local_code;
}

/* Lower is better. */
static uint64_t rank(const struct entry *entry)
{
    const char *name = entry->symbol.name;
    uint64_t underscores = strspn(name, "_") & 0xff, length = strcspn(name, "@") & UINT32_MAX;
    return (uint64_t)!entry->has_size << 42 | (uint64_t)(entry->binding == STB_LOCAL) << 41 |
           underscores << 33 | (uint64_t)(entry->binding == STB_WEAK) << 32 | length;
}

static int by_start_and_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->symbol.start != b->symbol.start)
        return a->symbol.start < b->symbol.start ? -1 : 1;
    uint64_t rank_a = rank(a), rank_b = rank(b);
    if (rank_a != rank_b)
        return rank_a < rank_b ? -1 : 1;
    return strcmp(a->symbol.name, b->symbol.name);
}

/* Other names that share an address may be different functions, which the linker has folded. */
static void add_alias(struct symbol_table *table, const char *name, const char *public)
{
    if (*name != '_' || symbol_is_mangled(name) || symbol_is_mangled(public))
        return;
    uint64_t key = lw_hash_bytes(name, strcspn(name, "@"), 0);
    if (memory_place(&table->alias_by_name, key, table->alias_count) == table->alias_count)
        *MEMORY_PUSH(table->aliases, table->alias_count) = (struct alias){name, public};
}

/* A symbol with no size reaches to the next, unless it is a label inside a function. That holds
 * only in a full table: in another, code with no symbol may lie between. */
static void add_ranges(struct symbol_table *table, bool is_full)
{
    uint64_t covered_to = 0;
    for (size_t i = 0, next; i < table->count; i = next) {
        struct function_symbol *symbol = &table->entries[i].symbol;
        for (next = i + 1; next < table->count; next++) {
            if (table->entries[next].symbol.start != symbol->start)
                break;
            add_alias(table, table->entries[next].symbol.name, symbol->name);
        }
        if (!table->entries[i].has_size) {
            if (!is_full || symbol->start < covered_to)
                continue;
            if (next < table->count && table->entries[next].symbol.start < symbol->end)
                symbol->end = table->entries[next].symbol.start;
        }
        covered_to = symbol->end > covered_to ? symbol->end : covered_to;
        address_ranges_add(&table->ranges, symbol->start, symbol->end, i);
    }
}

struct symbol_table *symbol_table_read(Elf *elf, Elf *debug_elf)
{
    struct symbol_table *table = memory_need(calloc(1, sizeof *table));
    bool is_full = add_symbols(table, elf, SHT_SYMTAB) || add_symbols(table, debug_elf, SHT_SYMTAB);
    if (!is_full)
        add_symbols(table, elf, SHT_DYNSYM);
    if (table->count > 0)
        qsort(table->entries, table->count, sizeof *table->entries, by_start_and_rank);
    add_ranges(table, is_full);
    return table;
}

void symbol_table_free(struct symbol_table *table)
{
    if (!table)
        return;
    free(table->entries);
    free(table->aliases);
    address_ranges_free(&table->ranges);
    lw_index_free(&table->alias_by_name);
    free(table);
}

const struct function_symbol *symbol_table_find(struct symbol_table *table, uint64_t address)
{
    const struct address_range *range = address_ranges_find(&table->ranges, address);
    return range ? &table->entries[range->value].symbol : NULL;
}

const char *symbol_table_public_name(const struct symbol_table *table, const char *name)
{
    size_t length = strlen(name);
    uint32_t at = lw_index_get(&table->alias_by_name, lw_hash_text(name));
    if (at == UINT32_MAX || strncmp(table->aliases[at].internal, name, length) != 0)
        return name;
    return table->aliases[at].public;
}
