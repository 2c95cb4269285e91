/* The layout of one file of a recording. docs/format.md is its specification.
 * Fields marked "scratch" are the writer's own: they may change meaning, and readers skip them. */
#ifndef LW_FORMAT_LAYOUT_H
#define LW_FORMAT_LAYOUT_H

#include <assert.h>
#include <stdint.h>

#define LW_MAGIC "LAPWING\n"
#define LW_FILE_SUFFIX ".lapwing"

/* A place in the file, in units of 8 bytes from its start. 0 is nowhere. */
typedef uint32_t lw_ref;

enum {
    LW_FORMAT_VERSION = 1,
    LW_REF_UNIT = 8,
    LW_NAME_LIMIT = 1024,
    LW_THREAD_NAME_BYTES = 32
};

/* A reader refuses a file with a required feature that it lacks, and skips an optional one. */
#define LW_KNOWN_REQUIRED_FEATURES 0ULL
#define LW_KNOWN_OPTIONAL_FEATURES 0ULL

enum lw_clock {
    LW_CLOCK_MONOTONIC,
    LW_CLOCK_TSC,
    LW_CLOCK_CNTVCT
};

enum lw_role {
    LW_ROLE_PROGRAM,
    LW_ROLE_LAUNCHER /* `lapwing run` or `bench`: it describes a command, not itself. */
};

/* Misuse and loss, counted in the header. */
enum lw_incident {
    LW_INCIDENT_STRAY_END,
    LW_INCIDENT_NULL_NAME,
    LW_INCIDENT_LONG_NAME,
    LW_INCIDENT_TOO_DEEP,
    LW_INCIDENT_NO_ROOM,
    LW_INCIDENT_REENTERED,
    LW_INCIDENT_CLOCK_JUMP,
    LW_INCIDENT_BAD_VALUE,
    LW_INCIDENT_KINDS,
    LW_INCIDENT_SLOTS = 24
};

/* One moment on three clocks. */
struct lw_anchor {
    uint64_t ticks;
    int64_t monotonic_ns, wall_ns;
};

/* What a node has measured: integers, or for LW_NODE_COUNTER the bits of doubles. */
struct lw_tally {
    uint64_t sequence; /* Twice the finished timed calls, plus 1 while one is open. */
    uint64_t total[2]; /* The current one is at the count's parity. */
    uint64_t last;     /* The newest value, which enters the histogram with the next one. */
    uint64_t min, max;
    lw_ref histogram;     /* A table of refs to pages of 32 counts. */
    uint32_t total_carry; /* In units of 2^64. */
    uint64_t untimed;     /* As `sequence`, for the calls that sampling passed over. */
    uint64_t first;       /* The first value, */
    uint64_t firsts;      /* or after a fold the sum of this many first values. */
    uint64_t abandoned, abandoned_ticks; /* Calls that were left without ending. */
};

enum lw_node_kind {
    LW_NODE_ROOT,
    LW_NODE_BLOCK, /* A scope that its block closes. */
    LW_NODE_PAIR,  /* A scope that LAPWING_END closes. */
    LW_NODE_COUNTER
};

/* One path of one thread's tree. Its name follows, with a closing NUL.
 * The first 128 bytes are all that a call touches. */
struct lw_node {
    uint64_t key; /* From the top: a set bit, 59 bits of the whole name's hash, and the kind. */
    int32_t guess, latest_child, follower, to_parent; /* Scratch. */
    uint32_t tag, countdown;                          /* Scratch. */
    lw_ref same_hash;                                 /* Scratch. */
    uint32_t voided; /* Set by a reset or a fold: the tally counts as empty. */
    uint64_t start;  /* When the latest timed call began, or the counter was last set. */
    struct lw_tally tally;
    uint64_t first_call;
    lw_ref next;                  /* The thread's next node, in order of creation. */
    uint32_t index, parent_index; /* Positions in that order. The root is 0. */
    uint16_t name_length;
    uint8_t kind;
    uint8_t name_cut; /* The name was longer than LW_NAME_LIMIT. */
    char name[];
};

enum lw_thread_state {
    LW_THREAD_FREE,
    LW_THREAD_LIVE,
    LW_THREAD_EXITED,
    LW_THREAD_FOLDED /* The sum of the exited threads that are not kept one by one. */
};

struct lw_thread {
    lw_ref next;
    uint32_t state;
    int64_t id;
    uint64_t members; /* How many threads this stands for. */
    char name[LW_THREAD_NAME_BYTES];
    lw_ref root;
    /* Scratch from here on. */
    lw_ref newest_node, table, extents, slab_next, slab_end, next_free;
    uint32_t table_size, node_count, slab_order;
    uint64_t random;
    uint64_t reserved[3];
};

enum lw_record_type {
    LW_RECORD_FACT = 1,    /* A key and a value, each with a closing NUL. */
    LW_RECORD_WARNING = 2, /* A code and a message, likewise. */
    LW_RECORD_PHASE = 3,
    LW_RECORD_COMMAND = 4,
    LW_RECORD_ARGUMENTS = 5 /* The process's command line, with a closing NUL. */
};

/* Readers skip a type that they do not know. */
struct lw_record {
    lw_ref next;
    uint32_t type;
    uint64_t bytes; /* Of the payload, which follows. */
};

/* A stretch's resident memory in bytes, or -1. Its peak lies from `peak_seen` to `peak_bound`. */
struct lw_rss_span {
    int64_t start, end, peak_seen, peak_bound;
};

struct lw_phase_totals {
    uint64_t runs;
    double total_ns;
    int64_t first_ns, min_ns, max_ns;
    /* The rest is added when a harness or a block ends, and covers `measured_runs`. */
    uint64_t measured_runs;
    double cpu_ns, cpu_wall_ns;
    struct lw_rss_span rss;
    uint64_t polled_runs, failures;
    uint64_t reserved[10];
};

/* Run times, in order. */
struct lw_run_block {
    lw_ref next;
    uint32_t capacity, count, reserved;
    int64_t run_ns[];
};

struct lw_phase_record {
    uint64_t sequence; /* The current totals are at its parity. */
    struct lw_phase_totals totals[2];
    int64_t started_wall_ns;
    lw_ref first_runs;
    lw_ref newest_runs, same_hash, reserved; /* Scratch. */
    char name[];
};

/* A command as its launcher saw it. The fields after `ended` are valid once that is set. */
struct lw_command_record {
    uint64_t process_key;
    int64_t pid, started_wall_ns;
    uint64_t ended;
    int64_t wall_ns, cpu_ns;
    int64_t kernel_peak_rss; /* The largest process's, with Lapwing's own pages. */
    int32_t exit_status, signal;
    uint64_t reserved[24];
    char title[];
};

struct lw_header {
    char magic[8];
    uint32_t version, header_bytes;
    uint64_t required_features, optional_features;
    uint64_t file_id;
    uint64_t size; /* Bytes that the file is known to have. */

    uint64_t process_key; /* Equal for the files of one process, and for no others. */
    int64_t pid, parent_pid, rank;
    char host[64];
    uint32_t role, clock;

    struct lw_anchor started, calibrated;
    uint64_t anchor_sequence; /* The latest anchor is at its parity. */
    struct lw_anchor latest[2];

    uint64_t epoch; /* Odd during a fold or a reset. */
    lw_ref threads, records;
    uint64_t fold; /* During a fold: the source node's ref times 2^32, plus the target's. */
    struct lw_tally fold_backup;

    uint64_t incidents[LW_INCIDENT_SLOTS];
    int32_t file_error;      /* The errno that stopped the file from growing, or 0. */
    uint32_t exited;         /* Exit handlers ran, on */
    int64_t exit_thread;     /* this thread. */
    int64_t cpu_ns;          /* From `started` to the latest anchor; valid once exited. */
    int64_t peak_rss;        /* Lifetime, without Lapwing's own pages, when last checked; or -1. */
    int64_t kernel_peak_rss; /* The highest mark that the kernel showed, with those pages. */
    uint64_t own_bytes;
    uint64_t reserved[51];
};

static_assert(sizeof(struct lw_tally) == 96, "layout");
static_assert(sizeof(struct lw_node) == 168, "layout");
static_assert(sizeof(struct lw_thread) == 128, "layout");
static_assert(sizeof(struct lw_record) == 16, "layout");
static_assert(sizeof(struct lw_phase_totals) == 192, "layout");
static_assert(sizeof(struct lw_run_block) == 16, "layout");
static_assert(sizeof(struct lw_phase_record) == 416, "layout");
static_assert(sizeof(struct lw_command_record) == 256, "layout");
static_assert(sizeof(struct lw_header) == 1024, "layout");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "recordings are little-endian");

#endif
