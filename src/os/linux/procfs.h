/* Reading the kernel's small text files, without stdio or the heap.
 * Absolute paths are under the root that lw_os_set_root chose. */
#ifndef LW_OS_LINUX_PROCFS_H
#define LW_OS_LINUX_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LW_PROCFS_PATH_BYTES = 64
};

/* "/proc/PID/name", or for a `pid` of 0 the calling thread's. Returns `path`. */
const char *lw_procfs_path(char path[static LW_PROCFS_PATH_BYTES], int64_t pid, const char *name);

/* As open(2), with O_CLOEXEC. */
int lw_procfs_open(const char *path, int flags);

/* Reads up to `size` - 1 bytes and adds a NUL. Returns the length: 0 if it could not be read. */
size_t lw_procfs_read(const char *path, char *text, size_t size);

/* The same, from the first `marker` on, however long the text before it. */
size_t lw_procfs_read_from(const char *path, const char *marker, char *text, size_t size);

/* Calls `visit` with each line, without its newline, until it returns false. A line of over 4 KiB
 * is cut. Returns 0 or an errno. */
int lw_procfs_lines(const char *path, bool (*visit)(char *line, void *context), void *context);

/* Calls `visit` with each name in a folder that is a number, until it returns false.
 * Returns 0 or an errno. */
int lw_procfs_numbers(const char *folder, bool (*visit)(int64_t number, void *context),
                      void *context);
int lw_procfs_numbers_in(int file, bool (*visit)(int64_t number, void *context), void *context);

/* The same with every name, of any open folder. */
int lw_procfs_names_in(int file, bool (*visit)(const char *name, void *context), void *context);

/* The count after `key` at the start of a line, or -1. Include the key's colon or space. */
int64_t lw_procfs_value(const char *text, const char *key);

/* The same for a number of KiB, in bytes. -1 also for more than any machine has. */
int64_t lw_procfs_bytes(const char *text, const char *key);
#define LW_PROCFS_MOST_BYTES (1LL << 57)

/* A numeric field of /proc/PID/stat, numbered from 1 as in proc(5), or -1. */
int64_t lw_procfs_stat_field(const char *text, int field);

#endif
