/* Finds debug information that is kept in another file on this machine. A file is used only if its
 * build id or checksum shows that it belongs. The roots are those in LAPWING_DEBUG_PATH, and then
 * /usr/lib/debug. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_DEBUG_FILE_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdw.h>

struct debug_file {
    Elf *elf; /* Null if none was found. */
    char *path;
};

/* By build id, and then by .gnu_debuglink. `path` is that of `elf`, or null. */
struct debug_file debug_file_find(Elf *elf, const char *path);

/* The file into which dwz has moved what several files share. `path` is that of `dwarf`, or null.
 */
struct debug_file debug_file_find_shared(Dwarf *dwarf, const char *path);

void debug_file_close(struct debug_file *file);

#endif
