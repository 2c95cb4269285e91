#include "cli/stacks/unwinder/symbols/plt.h"

#include <gelf.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

static Elf_Scn *stub_section_at(Elf *elf, uint64_t address, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || !(header->sh_flags & SHF_EXECINSTR) ||
            address - header->sh_addr >= header->sh_size)
            continue;
        const char *name = elf_strptr(elf, names, header->sh_name);
        return name && (strncmp(name, ".plt", 4) == 0 || strcmp(name, ".iplt") == 0) ? section
                                                                                     : NULL;
    }
    return NULL;
}

/* The address of the pointer that a stub jumps through, or 0. */
static uint64_t slot_of_stub(const unsigned char *code, size_t size, uint64_t address)
{
    static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    size_t at = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    if (code[at] == 0x41 && code[at + 1] == 0xbb) /* mov $index, %r11d */
        at += 6;
    else if (code[at] == 0xf2) /* bnd */
        at++;
    if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25) /* jmp *distance(%rip) */
        return 0;
    int32_t distance;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + (uint64_t)(int64_t)distance;
}

static const char *relocation_target(Elf *elf, struct symbol_table *table, size_t symbols_index,
                                     const GElf_Rela *relocation)
{
    if (GELF_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE) {
        const struct function_symbol *chooser =
            symbol_table_find(table, (uint64_t)relocation->r_addend);
        return chooser ? chooser->name : NULL;
    }
    Elf_Scn *symbols = elf_getscn(elf, symbols_index);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(symbols, &header) ||
        !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    return name && *name ? name : NULL;
}

/* The last section is tried first, since it is the short one that is only for stubs. */
static const char *slot_target(Elf *elf, struct symbol_table *table, uint64_t slot)
{
    size_t count;
    if (elf_getshdrnum(elf, &count) != 0)
        return NULL;
    while (count-- > 0) {
        Elf_Scn *section = elf_getscn(elf, count);
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &relocation); i++)
            if (relocation.r_offset == slot)
                return relocation_target(elf, table, header.sh_link, &relocation);
    }
    return NULL;
}

const char *plt_target(Elf *elf, struct symbol_table *table, uint64_t address)
{
    GElf_Shdr header;
    Elf_Scn *section = stub_section_at(elf, address, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return NULL;
    size_t size = header.sh_entsize == 8 ? 8 : 16;
    size_t offset = (address - header.sh_addr) / size * size;
    if (offset >= data->d_size || size > data->d_size - offset)
        return NULL;
    uint64_t slot =
        slot_of_stub((unsigned char *)data->d_buf + offset, size, header.sh_addr + offset);
    return slot ? slot_target(elf, table, slot) : NULL;
}
