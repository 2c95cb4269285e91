/* What a launcher opens of another process: its recording, and the news of its end. */
#ifndef LW_OS_OTHER_HANDLES_H
#define LW_OS_OTHER_HANDLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each call that opens gives -1 on failure, which the others accept. */
void lw_os_handle_close(int handle);

/* For reading and writing, and never through a link. */
int lw_os_other_file_open(const char *path);
bool lw_os_other_file_read(int file, uint64_t offset, void *to, size_t bytes);
bool lw_os_other_file_write(int file, uint64_t offset, uint64_t word);

/* While the process lives. */
int lw_os_other_end_open(int64_t pid);

struct lw_os_end {
    int exit_status; /* -1 if it was killed, or that is unknown. */
    int signal;      /* 0 if it exited, or that is unknown. */
};

/* Once it has been waited for, by anyone. Linux tells since 6.15. */
struct lw_os_end lw_os_other_end_read(int handle);

#endif
