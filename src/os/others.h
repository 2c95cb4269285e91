/* What a launcher asks of the operating system about processes other than its own. */
#ifndef LW_OS_OTHERS_H
#define LW_OS_OTHERS_H

#include "os/cpu.h"

#define LW_PID_LIMIT (1 << 22)

/* In bytes, and all 0 once a process has ended. */
struct lw_os_footprint {
    int64_t mapped, rss, anonymous, high_water;
};

struct lw_os_other {
    int64_t parent_pid;
    int64_t start_time; /* Differs when a pid is reused. */
    int64_t threads;
    int64_t memory_id;     /* A thread through which its memory can be read. */
    bool is_running;       /* Its first thread is not asleep, stopped or gone. */
    bool is_forked;        /* It has not called exec, so it may share its parent's private pages. */
    bool ignores_children; /* It ignores SIGCHLD, so the kernel drops their work. */
    char name[16];
    struct lw_os_process_counts own; /* The switches are those of its first thread. */
    struct lw_os_process_counts
        reaped; /* By the children it has waited for. All its I/O is counted here. */
    struct lw_os_footprint memory;
};

/* False once the process has been waited for. None of this makes it wait. */
bool lw_os_other_read(int64_t pid, struct lw_os_other *other);
struct lw_os_footprint lw_os_other_footprint(int64_t memory_id);

/* Its own CPU time alone, at a small part of the cost. -1 once it has been waited for. */
int64_t lw_os_other_cpu_ns(int64_t pid);

/* The RSS alone, at a third of the cost. */
int64_t lw_os_other_rss(int64_t memory_id);

/* A wall time by which it had started, up to 10 ms late. */
int64_t lw_os_other_born_wall_ns(const struct lw_os_other *other);

/* Its arguments, joined by spaces and cut to fit. Empty if they cannot be read. */
void lw_os_other_command(int64_t memory_id, char *text, size_t size);

/* Calls `visit` with the name, without its folder, of each file that it has mapped as code. */
void lw_os_other_code_files(int64_t memory_id, void (*visit)(const char *name, void *context),
                            void *context);

/* Calls `visit` with each child of a process of so many threads. One that starts or ends meanwhile
 * may hide another. False if they cannot be listed. */
bool lw_os_other_children(int64_t pid, int64_t threads, void (*visit)(int64_t child, void *context),
                          void *context);

#endif
