#include "cli/stacks/unwinder/binary.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/frame_rule.h"

#include "base/hash.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STARTS_HEAD_BYTES = 12,
    START_BYTES = 8
};

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t count)
{
    size_t file_bytes = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(binary->elf, &file_bytes);
    for (size_t i = 0; i < binary->segment_count; i++) {
        const Elf64_Phdr *segment = &binary->segments[i];
        uint64_t within = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && within < segment->p_filesz &&
            count <= segment->p_filesz - within && segment->p_offset <= file_bytes &&
            segment->p_filesz <= file_bytes - segment->p_offset)
            return file + segment->p_offset + within;
    }
    return NULL;
}

/* Every linker writes the table with these encodings. */
static void find_starts(struct binary *binary, uint64_t address)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const uint8_t *head = binary_bytes(binary, address, STARTS_HEAD_BYTES);
    if (!head || memcmp(head, usual, sizeof usual) != 0)
        return;
    uint32_t count;
    memcpy(&count, head + STARTS_HEAD_BYTES - sizeof count, sizeof count);
    binary->starts = binary_bytes(binary, address + STARTS_HEAD_BYTES, (size_t)count * START_BYTES);
    binary->start_count = binary->starts ? count : 0;
    binary->starts_base = address;
}

static uint64_t start_at(const struct binary *binary, size_t place)
{
    int32_t distance;
    memcpy(&distance, binary->starts + place * START_BYTES, sizeof distance);
    return binary->starts_base + (uint64_t)(int64_t)distance;
}

struct extent binary_between_starts(const struct binary *binary, uint64_t address)
{
    size_t next = 0;
    for (size_t end = binary->start_count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (start_at(binary, middle) <= address)
            next = middle + 1;
        else
            end = middle;
    }
    return (struct extent){next ? start_at(binary, next - 1) : binary->code.start,
                           next < binary->start_count ? start_at(binary, next) : binary->code.end};
}

bool binary_is_stub(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < MOST_STUB_SECTIONS; i++)
        if (extent_holds(binary->stubs[i], address))
            return true;
    return false;
}

static void read_segments(struct binary *binary)
{
    binary->segments = elf64_getphdr(binary->elf);
    if (!binary->segments || elf_getphdrnum(binary->elf, &binary->segment_count) != 0)
        binary->segment_count = 0;
    binary->is_static = true;
    binary->code.start = UINT64_MAX;
    for (size_t i = 0; i < binary->segment_count; i++) {
        const Elf64_Phdr *segment = &binary->segments[i];
        binary->is_static &= segment->p_type != PT_INTERP;
        if (segment->p_type == PT_DYNAMIC)
            binary->dynamic = segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            find_starts(binary, segment->p_vaddr);
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (segment->p_vaddr < binary->code.start)
            binary->code.start = segment->p_vaddr;
        if (segment->p_vaddr + segment->p_memsz > binary->code.end)
            binary->code.end = segment->p_vaddr + segment->p_memsz;
    }
}

static void read_sections(struct binary *binary)
{
    size_t names, stub_count = 0;
    if (elf_getshdrstrndx(binary->elf, &names) != 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        const char *name = header ? elf_strptr(binary->elf, names, header->sh_name) : NULL;
        if (!name)
            continue;
        if (strncmp(name, ".plt", 4) == 0 && stub_count < MOST_STUB_SECTIONS)
            binary->stubs[stub_count++] =
                (struct extent){header->sh_addr, header->sh_addr + header->sh_size};
        binary->is_go |= strcmp(name, ".go.buildinfo") == 0;
        if (strcmp(name, ".debug_frame") == 0 && !binary->debug &&
            (binary->debug = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL)))
            binary->debug_tables = dwarf_getcfi(binary->debug);
    }
}

/* It takes `elf`, which may be null. */
static struct binary *describe(Elf *elf, const char *path)
{
    const Elf64_Ehdr *header = elf ? elf64_getehdr(elf) : NULL;
    if (!header || header->e_machine != EM_X86_64) {
        elf_end(elf);
        return NULL;
    }
    struct binary *binary = memory_need(calloc(1, sizeof *binary));
    const char *slash = strrchr(path, '/');
    *binary = (struct binary){.name = memory_format("%s", slash ? slash + 1 : path),
                              .elf = elf,
                              .symbols = symbols_open(elf, path),
                              .entry = header->e_entry,
                              .tables = dwarf_getcfi_elf(elf)};
    read_segments(binary);
    read_sections(binary);
    return binary;
}

/* Its place in the list, which is null and to be filled if `is_new`. */
static struct binary **place_of(struct binaries *binaries, uint64_t identity, bool *is_new)
{
    elf_version(EV_CURRENT);
    uint32_t at = memory_place(&binaries->by_identity, identity, binaries->count);
    *is_new = at == binaries->count;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    return *is_new ? MEMORY_PUSH(binaries->list, binaries->count) : &binaries->list[at];
}

static Elf *map_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (elf)
        elf_cntl(elf, ELF_C_FDREAD);
    close(file);
    return elf;
}

struct binary *binaries_open(struct binaries *binaries, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    const uint64_t identity[] = {file.st_dev, file.st_ino, (uint64_t)file.st_size,
                                 (uint64_t)file.st_mtim.tv_sec, (uint64_t)file.st_mtim.tv_nsec};
    bool is_new;
    struct binary **place =
        place_of(binaries, lw_hash_bytes(identity, sizeof identity, 0), &is_new);
    if (is_new) {
        /* A link such as libblas.so does not say which library it is. */
        char *real = realpath(path, NULL);
        *place = describe(map_file(path), real ? real : path);
        free(real);
    }
    return *place;
}

struct binary *binaries_open_vdso(struct binaries *binaries)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    bool is_new;
    struct binary **place = place_of(binaries, 0, &is_new);
    if (is_new && header) {
        /* libelf writes to an image in memory, and its section headers come last. */
        size_t bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        binaries->vdso = memcpy(memory_need(malloc(bytes)), header, bytes);
        *place = describe(elf_memory(binaries->vdso, bytes), "vdso");
    }
    return *place;
}

void binaries_close(struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++) {
        struct binary *binary = binaries->list[i];
        if (!binary)
            continue;
        frame_rules_free(binary);
        lw_index_free(&binary->site_places);
        lw_index_free(&binary->jumps);
        symbols_close(binary->symbols);
        dwarf_cfi_end(binary->tables);
        dwarf_end(binary->debug);
        elf_end(binary->elf);
        free(binary->name);
        free(binary);
    }
    free((void *)binaries->list);
    free(binaries->vdso);
    lw_index_free(&binaries->by_identity);
}
