/* All that the library asks of the operating system. Calls that return int give 0 or an errno.
 * None allocates from the heap, unless it says so: the recorder may run inside malloc. */
#ifndef LW_OS_OS_H
#define LW_OS_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LW_PATH_BYTES 4096

/* Clocks */

int64_t lw_os_monotonic_ns(void);
int64_t lw_os_wall_ns(void);

/* "tsc" or "cntvct" if the cycle counter can be shown to keep time, else null. */
const char *lw_os_counter_name(void);

/* Sleeps until a monotonic time, whatever signals arrive. */
void lw_os_sleep_until(int64_t monotonic_ns);

/* The CPU time of all the process's threads, up to date even for those now running. */
int64_t lw_os_process_cpu_ns(void);

/* The same, for frequent use. Each call named "poll" keeps a descriptor open. */
int64_t lw_os_process_cpu_poll_ns(void);

/* The shortest interval over which those two give a rate. 0 where they are exact. */
int64_t lw_os_least_cpu_interval_ns(void);

/* In a forked child, where they would describe the parent. */
void lw_os_close_kept_files(void);

/* Memory that may be backed by a file */

struct lw_os_mapping {
    char *base;
    size_t limit, size;       /* What it may grow to, and the usable part. */
    size_t mapped;            /* The address space that it takes. */
    bool is_reserved;         /* It took all of that space at once. */
    char path[LW_PATH_BYTES]; /* Absolute. Empty for anonymous memory. */
    uint64_t device, inode;
    int held_file, drop_folder; /* The host may close these, and reuse the numbers. */
    void *handle;               /* On Windows, where no host closes what is not its own. */
};

/* Finds a place for up to `limit` bytes, none usable yet. With a `folder`, which is
 * created if need be, the memory is a new private file there, locked for as long as it is mapped.
 */
int lw_os_mapping_create(struct lw_os_mapping *mapping, const char *folder, const char *name,
                         size_t limit);

#define LW_OS_HEAD_BYTES 1024

/* Maps and locks all of an existing file of this user's, if its writer has gone and `accepts` its
 * first LW_OS_HEAD_BYTES. Gives ENOENT if there is none, and EBUSY if it is not to be had. */
int lw_os_mapping_take_over(struct lw_os_mapping *mapping, const char *folder, const char *name,
                            size_t limit, bool (*accepts)(const void *head, size_t file_bytes));

/* Makes the first `size` bytes usable and resident, such that using them raises no signal. */
int lw_os_mapping_grow(struct lw_os_mapping *mapping, size_t size);

/* Keeps a descriptor to grow by, if this process may lose the path by changing user or root. */
void lw_os_mapping_hold_file(struct lw_os_mapping *mapping);

/* Whether the file was deleted or moved, and so cannot grow. */
bool lw_os_mapping_has_gone(const struct lw_os_mapping *mapping);

/* Gives the file its name in another folder too, if it can. */
void lw_os_mapping_link(const struct lw_os_mapping *mapping, const char *folder);

void lw_os_mapping_close(struct lw_os_mapping *mapping, bool with_file);

bool lw_os_is_network_path(const char *path);

#ifdef __x86_64__
#define LW_OS_LARGEST_PAGE 4096
#else
#define LW_OS_LARGEST_PAGE 65536
#endif

/* Has whole pages of zero-initialised data read as zeros in every child, where the system can. */
void lw_os_wipe_in_children(void *pages, size_t bytes);

/* Resident, zeroed pages outside the heap. Null on failure. */
void *lw_os_pages_allocate(size_t bytes);
void lw_os_pages_free(void *pages, size_t bytes);

/* Reading recordings */

struct lw_os_view {
    const char *base;
    size_t size;
    size_t holes; /* Bytes that take no room on the disk. 0 if the system does not say. */
    bool in_use;  /* Its writer is alive. */
    int file;
};

/* Maps a regular file for reading. Gives EISDIR for a folder and EINVAL for any other kind. */
int lw_os_view_open(struct lw_os_view *view, const char *path);
void lw_os_view_close(struct lw_os_view *view);

/* Copies from the file without making its pages resident. False unless every byte was there. */
bool lw_os_view_read(const struct lw_os_view *view, uint64_t offset, void *to, size_t bytes);

/* Calls `write`, which returns 0 or an errno, and gives `path` what it wrote: all or nothing,
 * unless that is a device, a FIFO or a standard stream's file. A size limit or a closed pipe raises
 * no signal. Allocates. */
int lw_os_file_replace(const char *path, int (*write)(FILE *stream, void *context), void *context);

/* Calls `visit` with each name in a folder, in sorted order, until it returns false. Allocates. */
int lw_os_folder_visit(const char *folder, bool (*visit)(const char *name, void *context),
                       void *context);

/* Writes `path` to LW_PATH_BYTES of `absolute`, after the working folder if it is relative. */
int lw_os_path_absolute(char *absolute, const char *path);

/* Creates a folder and its missing parents. */
int lw_os_folder_create(const char *folder);

/* Whether all of `text` matches a shell wildcard, byte by byte in any locale. May allocate. */
bool lw_os_wildcard_matches(const char *pattern, const char *text);

/* Shared libraries, which stay loaded. Each gives null for what is not there. Both allocate. */

typedef void (*lw_os_function)(void);
void *lw_os_library_load(const char *name);
lw_os_function lw_os_library_find(void *library, const char *symbol);

/* Processes and threads */

/* Has exit call `handler` with its status, where the C library tells that. May allocate. */
void lw_os_watch_exit(void (*handler)(int status, void *unused));

/* An environment variable, or null if it is unset, empty, or the program is setuid. */
const char *lw_os_setting(const char *name);

int64_t lw_os_pid(void);
int64_t lw_os_parent_pid(void);
int64_t lw_os_thread_id(void);

/* Tells processes apart across hosts, containers and reused pids, and survives exec.
 * A `pid` of 0 is this process. */
uint64_t lw_os_process_key(int64_t pid);

/* Equal for a program and its forks, until one calls exec. 0 where nothing forks. */
uint64_t lw_os_family_key(void);

/* Whether this process was forked, and has not called exec since. */
bool lw_os_is_forked(void);

/* Whether this process's pids are the host's, and not a container's. */
bool lw_os_has_host_pids(void);

/* Each fills `text` with a string that ends in NUL. */
void lw_os_host_name(char *text, size_t size);
void lw_os_thread_name(char *text, size_t size);
void lw_os_command_line(char *text, size_t size);

/* In bytes. */
struct lw_os_rss {
    int64_t now, high_water;
    int64_t of_files; /* The part of `now` that maps files, or 0 where that is unknown. */
};

int lw_os_rss_read(struct lw_os_rss *rss);
int lw_os_rss_poll_mark(struct lw_os_rss *rss); /* The same, for frequent use. */

/* The RSS alone, at a tenth of the cost, or -1. One thread at a time. */
int64_t lw_os_rss_poll(void);

/* As cheaply, a figure that is at least the high-water mark, or -1. */
int64_t lw_os_rss_mark_bound(void);

/* Lowers the high-water mark to the present RSS, for every tool that reads it. */
int lw_os_rss_reset_peak(void);

/* A process's proportional set size in bytes, or -1. A `pid` of 0 is this process. It takes some
 * milliseconds for each resident GiB, during which that process's mmap and munmap calls wait. */
int64_t lw_os_pss_read(int64_t pid);

/* The RSS, at the same cost. Unlike the kernel's running count, it never lags. */
int64_t lw_os_rss_count(int64_t pid);

/* For tests: reads the kernel's files from a saved tree, or for null the real ones again. */
int lw_os_set_root(const char *folder);

/* The terminal's columns, or 0 if the stream is not one. */
int lw_os_terminal_width(FILE *stream);

/* A thread that calls `tick` at an interval, with every signal blocked. Allocates. */
struct lw_os_ticker;
struct lw_os_ticker *lw_os_ticker_start(int64_t interval_ns, void (*tick)(void *context),
                                        void *context);

/* Only from `tick`. The next comes that long after this one was due. */
void lw_os_ticker_set_interval(struct lw_os_ticker *ticker, int64_t interval_ns);

int64_t lw_os_ticker_cpu_ns(const struct lw_os_ticker *ticker);

/* Returns without waiting out the interval. */
void lw_os_ticker_stop(struct lw_os_ticker *ticker);

#endif
