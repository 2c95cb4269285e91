/* An ELF file that a sampled process has loaded. Addresses are the file's own. */
#ifndef LW_CLI_STACKS_UNWINDER_BINARY_H
#define LW_CLI_STACKS_UNWINDER_BINARY_H

#include "cli/stacks/unwinder/symbols/symbols.h"

#include "base/index.h"

#include <elfutils/libdw.h>

enum {
    MOST_STUB_SECTIONS = 4
};

struct extent {
    uint64_t start, end;
};

static inline bool extent_holds(struct extent extent, uint64_t address)
{
    return address >= extent.start && address < extent.end;
}

struct binary {
    char *name; /* Without its folder. */
    Elf *elf;
    struct symbols *symbols;
    struct extent code;
    uint64_t entry, dynamic;
    bool is_static, is_go;
    struct extent stubs[MOST_STUB_SECTIONS]; /* The sections of its PLT. */

    Dwarf_CFI *tables, *debug_tables; /* Either may be null. */
    Dwarf *debug;
    const Elf64_Phdr *segments;
    size_t segment_count;
    const uint8_t *starts; /* The sorted table in .eh_frame_hdr. */
    size_t start_count;
    uint64_t starts_base;

    /* What frame_rule.c and naming.c have worked out, by address. */
    struct frame_rule **rules;
    size_t rule_count;
    struct lw_index rule_places, site_places, jumps;
};

/* Zeroed, it is empty. A file is opened once, and anew only if it has changed. */
struct binaries {
    struct binary **list;
    size_t count;
    struct lw_index by_identity;
    char *vdso;
};

/* Null unless it is a regular ELF file for x86-64 that can be read. */
struct binary *binaries_open(struct binaries *binaries, const char *path);

/* The kernel's code in every process, which is therefore in ours too. Null if there is none. */
struct binary *binaries_open_vdso(struct binaries *binaries);

void binaries_close(struct binaries *binaries);

/* Null unless the file holds them all. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t count);

/* From the start of the latest function with unwind tables that starts by `address`, or else of the
 * code, to the start of the next. The function may end before the address. */
struct extent binary_between_starts(const struct binary *binary, uint64_t address);

bool binary_is_stub(const struct binary *binary, uint64_t address);

#endif
