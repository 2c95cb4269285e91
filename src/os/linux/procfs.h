/* Reading the kernel's small text files, without stdio or the heap. */
#ifndef LW_OS_LINUX_PROCFS_H
#define LW_OS_LINUX_PROCFS_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to `size` - 1 bytes and adds a NUL. Returns the length: 0 if it could not be read. */
size_t lw_procfs_read(const char *path, char *text, size_t size);

/* The same, from the first `marker` on, however long the text before it. */
size_t lw_procfs_read_from(const char *path, const char *marker, char *text, size_t size);

/* The number after `key` at the start of a line, or -1. Include the key's colon or space. */
int64_t lw_procfs_value(const char *text, const char *key);

/* A numeric field of /proc/PID/stat, numbered from 1 as in proc(5), or -1. */
int64_t lw_procfs_stat_field(const char *text, int field);

#endif
