/* A command and its descendants, as seen from outside. One thread uses a tree at a time. */
#ifndef LW_CLI_LAUNCH_PROCESS_TREE_PROCESS_TREE_H
#define LW_CLI_LAUNCH_PROCESS_TREE_PROCESS_TREE_H

#include "format/command.h"
#include "os/other_handles.h"
#include "os/others.h"

/* What a process's recordings say of it, in bytes. */
struct cli_process_tree_recorded {
    int64_t own, own_anonymous; /* Lapwing's pages, and those of them that no file backs. */
    int64_t peak_rss;
    uint64_t stretch; /* 0 unless it has had a phase to poll, */
    char name[128];   /* in this file. */
};

struct cli_process_tree_member {
    int64_t pid;
    uint64_t order; /* In which it was found: 1 for the command. */
    uint64_t process_key;
    int64_t born_wall_ns, seen_wall_ns; /* It was alive at least from one to the other. */
    struct lw_os_other now;
    int64_t read_ns, ran_ns; /* When it was last read, and when that last showed a change */
    int64_t cpu_ns;          /* in this. */
    struct cli_process_tree_recorded recorded;
    bool is_borrower;           /* It runs in its parent's memory, as after vfork. */
    int64_t rss, peak_rss, pss; /* Without Lapwing's pages. */
    int64_t grown;              /* Since the scan before. */
    int64_t owed_faults;        /* Those of its former children, when they were last seen. */
    uint64_t stretch;
    int64_t stretch_since_ns;
    bool has_recorded;
    int64_t searched_bytes; /* What it had mapped when its libraries were last listed. */
    int end_handle;         /* Or -1. */
    char command[LW_MEMBER_COMMAND_BYTES];
};

struct cli_process_tree {
    struct cli_process_tree_member
        *members; /* Not yet waited for. A parent is before its children. */
    size_t count;
    uint64_t seen;
    uint64_t *member_pids, *outsider_pids; /* A bit for each pid. */
    const char *folder;
    bool adopts;
    bool is_unlisted; /* The kernel does not list children, so there is only the command. */
    struct lw_os_process_counts
        departed;    /* The own work of former members, when they were last seen. */
    bool drops_work; /* Some member's children may end without the kernel keeping their work. */
    size_t end_handles;
    uint32_t libraries; /* Those of the flags LW_COMMAND_SAW_* that apply. */
    bool has_recorder;
    int64_t library_search_ns; /* The CPU time that finding them has taken. */
    /* Unless it is null, a scan calls this for each member that had recorded and has gone. */
    void (*recorder_ended)(const struct cli_process_tree_member *member, struct lw_os_end end);
};

struct cli_process_tree_scan {
    struct lw_os_process_counts work;
    int64_t rss;       /* The sum, in which a shared page counts for each process. */
    int64_t least_pss; /* The private pages that no two programs can share. */
    int64_t grown;     /* Roughly how many bytes were made resident since the scan before. */
    uint64_t running;
    bool is_at_rest;          /* No member has run, so none was read. */
    int64_t unclaimed_cpu_ns; /* How much more the scans saw than the kernel has kept. */
};

/* The members record to `folder`, which is kept. With `adopts`, the caller is a subreaper, and any
 * child that it gains from now on is a member. False when memory runs out. Close it either way. */
bool cli_process_tree_open(struct cli_process_tree *tree, int64_t pid, const char *folder,
                           bool adopts);
void cli_process_tree_close(struct cli_process_tree *tree);

/* Finds and reads the members. `reaped` is the work of those that the caller had waited for before
 * this call. A member that ends during it may be left out of the work, but never counts twice. */
struct cli_process_tree_scan cli_process_tree_scan(struct cli_process_tree *tree,
                                                   const struct lw_os_process_counts *reaped);

/* pss.c: the PSS sum, straight after a scan. It takes up to some milliseconds for each member.
 * It may add LW_COMMAND_PSS_DENIED and LW_COMMAND_PSS_ESTIMATED to `flags`. */
int64_t cli_process_tree_read_pss(struct cli_process_tree *tree, uint32_t *flags);

/* The private pages that it can share with no other program. */
int64_t cli_process_tree_unshared_bytes(const struct cli_process_tree_member *member);

/* libraries.c: adds to `libraries`, straight after a scan that came `elapsed_ns` into the run. */
void cli_process_tree_find_libraries(struct cli_process_tree *tree, int64_t elapsed_ns);

/* phases.c: polls the members that are in a phase. Returns how soon it wants to again. */
int64_t cli_process_tree_poll_phases(struct cli_process_tree *tree);

/* For a child that has been waited for: whether it was Lapwing's own, or there before the tree was
 * opened. Any thread may ask. */
bool cli_process_tree_forget_outsider(struct cli_process_tree *tree, int64_t pid);

/* Null if there is none. */
struct cli_process_tree_member *cli_process_tree_find(struct cli_process_tree *tree, int64_t pid);

/* recordings.c: fills in each member's `recorded`. */
void cli_process_tree_read_recordings(struct cli_process_tree *tree);

void cli_work_add(struct lw_os_process_counts *total, const struct lw_os_process_counts *more);

/* Raises `total` to `other`, another lower bound on the same work. */
void cli_work_raise(struct lw_os_process_counts *total, const struct lw_os_process_counts *other);

static inline int64_t cli_work_cpu_ns(const struct lw_os_process_counts *work)
{
    return work->user_ns + work->system_ns;
}

#endif
