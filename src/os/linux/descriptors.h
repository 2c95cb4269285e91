/* Descriptors inside a host, which may close any of them and reuse the numbers. */
#ifndef LW_OS_LINUX_DESCRIPTORS_H
#define LW_OS_LINUX_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* As openat(2) with O_CLOEXEC and mode 0600, but never as a standard stream. */
int lw_open_apart(int folder, const char *path, int flags);

/* Closes `file`, and gives a copy that is out of the way of the host's own numbers, or -1. */
int lw_descriptor_set_aside(int file);

/* Whether `file` is still that file. If so, it fills `status`. */
bool lw_descriptor_is(int file, uint64_t device, uint64_t inode, struct stat *status);

/* The drop folder's descriptor, if this process can no longer write to `folder` by its path.
 * Otherwise -1. */
int lw_drop_folder_instead_of(const char *folder);

#endif
