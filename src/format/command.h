/* A command and its process tree, as its launcher saw them. docs/format.md is the specification. */
#ifndef LW_FORMAT_COMMAND_H
#define LW_FORMAT_COMMAND_H

#include "format/layout.h"

/* Whether the out-of-memory killer ended it. */
enum lw_oom {
    LW_OOM_UNKNOWN,
    LW_OOM_NO,
    LW_OOM_PROBABLY,
    LW_OOM_YES
};

enum {
    LW_COMMAND_ENDED = 1,
    LW_COMMAND_PSS_OFF = 2,        /* The launcher was told not to read it. */
    LW_COMMAND_PSS_DENIED = 4,     /* Some process counts with its private pages at most. */
    LW_COMMAND_UNLISTED = 8,       /* The kernel does not list children. */
    LW_COMMAND_PSS_ESTIMATED = 16, /* A reading was an estimate. */
    LW_COMMAND_WORK_DROPPED = 32,  /* The kernel may have dropped the work of unwaited children. */
    LW_COMMAND_ALONE = 64,         /* It had no child, so the tree's figures are its own. */
    /* Some process had loaded these. A launcher stops looking once any process records. */
    LW_COMMAND_SAW_PYTHON = 128,
    LW_COMMAND_SAW_TORCH = 256,
    LW_COMMAND_SAW_MPI = 512
};

enum {
    LW_LISTED_MEMBERS = 64,
    LW_MEMBER_COMMAND_BYTES = 112
};

/* For the whole tree, over the first `wall_ns`. */
struct lw_command_totals {
    uint32_t flags, out_of_memory;
    int64_t wall_ns, user_ns, system_ns;
    int64_t throttled_ns; /* Or -1. */
    int64_t minor_faults, major_faults, read_bytes, written_bytes;
    uint64_t readings, pss_readings, processes_seen, running;
    int64_t peak_pss;
    /* The rest is valid once it has ended. */
    int64_t voluntary_switches, involuntary_switches;
    int64_t kernel_peak_rss; /* The largest process's, with Lapwing's own pages; or -1. */
    int64_t oom_kills;       /* In the launcher's memory cgroup, or -1. */
    int32_t exit_status, signal;
    int64_t own_cpu_ns; /* Without its children's, or 0 if that is unknown. */
    uint64_t reserved[12];
};

/* One process of the tree, when it was last polled. */
struct lw_command_member {
    uint64_t order; /* In which it was found, from 1 for the command. 0 hides it. */
    int64_t pid, parent_pid, peak_rss, cpu_ns;
    uint64_t process_key;
    int64_t born_wall_ns, seen_wall_ns; /* It was alive at least from one to the other. */
    char name[16], command[LW_MEMBER_COMMAND_BYTES];
};

/* A process of the tree that recorded, and has ended. */
struct lw_member_end {
    struct lw_command_member member;
    int32_t exit_status, signal; /* -1 and 0 if the kernel did not say. */
};

struct lw_command_record {
    uint64_t process_key;
    int64_t pid, started_wall_ns;
    uint64_t sequence; /* The current totals are at its parity. At 0 there are none. */
    struct lw_command_totals totals[2];
    struct lw_command_member members[LW_LISTED_MEMBERS]; /* The command, and the largest others. */
    char title[];
};

static_assert(sizeof(struct lw_command_totals) == 256, "layout");
static_assert(sizeof(struct lw_command_member) == 192, "layout");
static_assert(sizeof(struct lw_member_end) == 200, "layout");
static_assert(sizeof(struct lw_command_record) == 544 + 64 * 192, "layout");

#endif
