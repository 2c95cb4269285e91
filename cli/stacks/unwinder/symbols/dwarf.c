#include "cli/stacks/unwinder/symbols/dwarf.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/symbols/debug_file.h"
#include "cli/stacks/unwinder/symbols/dwarf_index.h"
#include "cli/stacks/unwinder/symbols/dwarf_names.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>

struct debug_info {
    Dwarf *dwarf, *shared_dwarf;
    struct debug_file shared_file;
    struct die_index *index;
    struct die_names names;
    char **files;
    size_t file_count;
    struct lw_index file_by_text; /* The key is the address of libdw's own name for it. */
};

static bool is_unused_section(const char *name)
{
    static const char *const unused[] = {".debug_loc", ".debug_mac", ".debug_pub", ".debug_frame"};
    for (size_t i = 0; name && i < sizeof unused / sizeof *unused; i++)
        if (strncmp(name, unused[i], strlen(unused[i])) == 0)
            return true;
    return false;
}

/* Changes the type of those sections in libelf's copy of the headers. */
static void retype_unused_sections(Elf *elf, GElf_Word from, GElf_Word to)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == from &&
            (header.sh_flags & SHF_COMPRESSED) &&
            is_unused_section(elf_strptr(elf, names, header.sh_name))) {
            header.sh_type = to;
            gelf_update_shdr(section, &header);
        }
    }
}

/* libdw inflates every section that it sees, so it is not shown those of variables and macros. */
static Dwarf *begin_dwarf(Elf *elf)
{
    retype_unused_sections(elf, SHT_PROGBITS, SHT_NOBITS);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    retype_unused_sections(elf, SHT_NOBITS, SHT_PROGBITS);
    return dwarf;
}

/* Left to itself, libdw would take a shared file of another build. */
static bool attach_shared_file(struct debug_info *info, const char *path)
{
    const char *name;
    const void *id;
    if (dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id) == 0)
        return true;
    info->shared_file = debug_file_find_shared(info->dwarf, path);
    if (!info->shared_file.elf || !(info->shared_dwarf = begin_dwarf(info->shared_file.elf)))
        return false;
    dwarf_setalt(info->dwarf, info->shared_dwarf);
    return true;
}

struct debug_info *debug_info_open(Elf *elf, const char *path)
{
    struct debug_info *info = memory_need(calloc(1, sizeof *info));
    info->dwarf = begin_dwarf(elf);
    Dwarf_Off next;
    if (!info->dwarf || dwarf_nextcu(info->dwarf, 0, &next, NULL, NULL, NULL, NULL) != 0 ||
        !attach_shared_file(info, path)) {
        debug_info_close(info);
        return NULL;
    }
    info->index = die_index_open(info->dwarf);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->file_count; i++)
        free(info->files[i]);
    free(info->files);
    lw_index_free(&info->file_by_text);
    die_names_free(&info->names);
    die_index_close(info->index);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    debug_file_close(&info->shared_file);
    free(info);
}

/* A relative name starts from the folder that the compiler ran in. */
static const char *full_path(struct debug_info *info, Dwarf_Die *unit, const char *file)
{
    if (!file || *file == '/')
        return file;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!folder || *folder != '/')
        return file;
    uint32_t at = memory_place(&info->file_by_text, (uintptr_t)file, info->file_count);
    if (at == info->file_count)
        *MEMORY_PUSH(info->files, info->file_count) = memory_format("%s/%s", folder, file);
    return info->files[at];
}

static void locate_call(Dwarf_Die *call, struct source_place *place)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        !dwarf_diecu(call, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return;
    place->file = dwarf_filesrc(files, file, NULL, NULL);
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) == 0)
        place->line = (uint32_t)line;
}

static void locate_address(Dwarf_Die *unit, uint64_t address, struct source_place *place)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        place->file = dwarf_linesrc(row, NULL, NULL);
        place->line = (uint32_t)line;
    }
}

size_t debug_info_find(struct debug_info *info, uint64_t address,
                       struct source_place places[static MOST_INLINED_PLACES])
{
    struct die_path path;
    if (!die_index_find(info->index, address, &path))
        return 0;
    size_t count = path.count > 0 ? path.count : 1;
    for (size_t i = 0; i < count; i++) {
        struct source_place *place = &places[i];
        *place = (struct source_place){0};
        if (i < path.count)
            place->function = die_names_get(&info->names, &path.functions[i]);
        if (i + 1 < count)
            locate_call(&path.functions[i + 1], place);
        else
            locate_address(&path.unit, address, place);
        place->file = full_path(info, &path.unit, place->file);
    }
    return count;
}
