#include "cli/stacks/unwinder/symbols/debug_file.h"

#include "cli/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_ROOT "/usr/lib/debug"

enum {
    LONGEST_BUILD_ID = 64
};

struct search {
    const void *id;
    ssize_t id_size; /* With no build id, the checksum decides. */
    GElf_Word checksum;
    const char *own_path; /* A link may give the stripped file's own name. */
    struct debug_file found;
};

/* It keeps no descriptor, since a program may load more files than we may open. */
static Elf *open_elf(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

static bool belongs(const struct search *search, Elf *elf)
{
    if (search->id_size > 0) {
        const void *id;
        return dwelf_elf_gnu_build_id(elf, &id) == search->id_size &&
               memcmp(id, search->id, (size_t)search->id_size) == 0;
    }
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == search->checksum;
}

/* It takes `path`. */
static void try_path(struct search *search, char *path)
{
    bool is_own = search->own_path && strcmp(path, search->own_path) == 0;
    Elf *elf = search->found.elf || is_own ? NULL : open_elf(path);
    if (elf && belongs(search, elf)) {
        search->found = (struct debug_file){elf, path};
        return;
    }
    elf_end(elf);
    free(path);
}

/* It takes `relative`. */
static void try_under_roots(struct search *search, char *relative)
{
    const char *roots = getenv("LAPWING_DEBUG_PATH");
    while (roots && *roots) {
        int length = (int)strcspn(roots, ":");
        if (length > 0)
            try_path(search, memory_format("%.*s/%s", length, roots, relative));
        roots += length + (roots[length] == ':');
    }
    try_path(search, memory_format(SYSTEM_ROOT "/%s", relative));
    free(relative);
}

static void try_build_id(struct search *search)
{
    if (search->id_size < 2 || search->id_size > LONGEST_BUILD_ID)
        return;
    char digits[2 * LONGEST_BUILD_ID + 1];
    for (ssize_t i = 0; i < search->id_size; i++)
        snprintf(digits + 2 * i, 3, "%02x", ((const unsigned char *)search->id)[i]);
    try_under_roots(search, memory_format(".build-id/%.2s/%s.debug", digits, digits + 2));
}

/* With links resolved. Null if there is no such file. */
static char *folder_of(const char *path)
{
    char *folder = path ? realpath(path, NULL) : NULL;
    if (folder)
        *strrchr(folder, '/') = '\0';
    return folder;
}

struct debug_file debug_file_find(Elf *elf, const char *path)
{
    struct search search = {.own_path = path};
    search.id_size = dwelf_elf_gnu_build_id(elf, &search.id);
    try_build_id(&search);
    const char *name = search.found.elf ? NULL : dwelf_elf_gnu_debuglink(elf, &search.checksum);
    if (!name)
        return search.found;
    char *folder = folder_of(path);
    if (folder) {
        try_path(&search, memory_format("%s/%s", folder, name));
        try_path(&search, memory_format("%s/.debug/%s", folder, name));
        try_under_roots(&search, memory_format("%s/%s", folder, name));
    }
    try_under_roots(&search, memory_format("%s", name));
    free(folder);
    return search.found;
}

struct debug_file debug_file_find_shared(Dwarf *dwarf, const char *path)
{
    struct search search = {0};
    const char *name;
    search.id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &search.id);
    if (search.id_size <= 0)
        return search.found;
    try_build_id(&search);
    char *folder = folder_of(path);
    if (strncmp(name, SYSTEM_ROOT "/", sizeof SYSTEM_ROOT) == 0)
        try_under_roots(&search, memory_format("%s", name + sizeof SYSTEM_ROOT));
    else if (*name == '/')
        try_path(&search, memory_format("%s", name));
    else if (folder)
        try_path(&search, memory_format("%s/%s", folder, name));
    free(folder);
    return search.found;
}

void debug_file_close(struct debug_file *file)
{
    elf_end(file->elf);
    free(file->path);
    *file = (struct debug_file){0};
}
