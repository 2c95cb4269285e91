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
    LW_THREAD_NAME_BYTES = 32,
    LW_LARGEST_CHUNK = 64 << 10
};

/* A reader refuses a file with a required feature that it lacks, and skips an optional one. */
#define LW_FEATURE_PRUNED 1ULL      /* Nodes were taken out, so their indexes mean nothing. */
#define LW_FEATURE_SHARED_FILE 2ULL /* It also holds the calls of earlier processes. */
#define LW_FEATURE_WRITTEN 4ULL /* The command wrote it for a process that it did not measure. */
#define LW_FEATURE_QUEUES 8ULL  /* Its nodes have a `queue`. */
#define LW_KNOWN_REQUIRED_FEATURES \
    (LW_FEATURE_PRUNED | LW_FEATURE_SHARED_FILE | LW_FEATURE_WRITTEN | LW_FEATURE_QUEUES)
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

/* What gave a process its rank. */
enum lw_job_launcher {
    LW_JOB_NONE,
    LW_JOB_TORCHRUN,
    LW_JOB_OPEN_MPI,
    LW_JOB_PMI, /* MPICH, and the MPIs that derive from it. */
    LW_JOB_SLURM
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
    LW_INCIDENT_STRAY_RANGE_END,
    LW_INCIDENT_RANGE_OVERLAP,
    LW_INCIDENT_LOST_SCOPE,
    LW_INCIDENT_MERGED_NAMES, /* Counts patterns, not calls. */
    LW_INCIDENT_FUTURE_STAMP,
    LW_INCIDENT_LOST_PHASE,
    LW_INCIDENT_KINDS,
    LW_INCIDENT_SLOTS = 24
};

/* The start-up calibration is good to this. A longer baseline that strays further is wrong. */
#define LW_CLOCK_RATE_TOLERANCE 0.002

/* One moment on three clocks. */
struct lw_anchor {
    uint64_t ticks;
    int64_t monotonic_ns, wall_ns;
};

/* What a node has measured: integers, or for a real kind the bits of doubles. */
struct lw_tally {
    uint64_t sequence; /* Twice the finished timed calls, plus 1 while one is open. */
    /* Integers: twice their sum plus their count, low word first.
     * Reals: the sum is at the count's parity. */
    uint64_t total[2];
    uint64_t last; /* The newest value, which leaves for the histogram with the next one. */
    uint64_t min, max;
    lw_ref histogram[2]; /* Tables of refs to pages: the counts' low 32 bits, and their high. */
    uint64_t untimed;    /* As `sequence`, for the calls that sampling passed over. */
    uint64_t first;      /* The first value, */
    uint64_t firsts;     /* or after a fold the sum of this many first values. */
    /* Calls that were left without ending. For a stat, spans begun less spans ended, which may
     * wrap below zero on one thread. */
    uint64_t unended;
    uint64_t unended_ticks;
    union {
        uint64_t slow;       /* Calls that passed their threshold. */
        uint64_t lent_ticks; /* Of a range: see concurrent.h. */
    };
};

enum lw_node_kind {
    LW_NODE_ROOT,
    LW_NODE_BLOCK, /* A scope that its block closes. */
    LW_NODE_PAIR,  /* A scope that LAPWING_END closes. */
    LW_NODE_LAP,
    LW_NODE_TIMER, /* A scope whose stat is a node of its own. */
    LW_NODE_COUNTER,
    LW_NODE_SET,         /* The parent of a named set's stats. The global set's is the root. */
    LW_NODE_DURATIONS,   /* A stat in nanoseconds. */
    LW_NODE_VALUES,      /* A stat of doubles. */
    LW_NODE_INSTANT,     /* Only labels have this kind. */
    LW_NODE_RANGE,       /* A scope of an adapter, which may overlap its neighbours. */
    LW_NODE_DEVICE_WORK, /* A kernel, copy or fill. Only labels have this kind. */
    LW_NODE_OVERRUN /* The ticks for which calls inside its parent went on after that had ended. */
};

#define LW_KEY_MARK (1ULL << 63)

enum {
    LW_KIND_MASK = 15
};

/* Siblings are told apart by key alone: 59 bits make a clash among a million a one in a million
 * chance. */
static inline uint64_t lw_key(uint64_t hash, enum lw_node_kind kind)
{
    return ((hash | LW_KEY_MARK) & ~(uint64_t)LW_KIND_MASK) | kind;
}

/* A place between a thread's scopes. Distances are from the link, in units of 8 bytes. It is
 * scratch, but for `after.open`, which leads to a node's parent. */
struct lw_link {
    int32_t next; /* The scope that was opened here last time. */
    int32_t open; /* The innermost open scope. */
};

/* One path of one thread's tree. Its name follows, with a closing NUL.
 * The first 128 bytes are all that a call touches, until its queue is full. */
struct lw_node {
    struct lw_link inside, after;
    uint64_t key;   /* From the top: a set bit, 59 bits of the whole name's hash, and the kind. */
    uint32_t valid; /* 0 after a reset or a fold: the tally counts as empty. Otherwise scratch. */
    uint32_t token; /* Scratch. */
    uint64_t queue; /* See queue.h. Scratch without its feature. */
    lw_ref label;   /* Scratch. */
    union {
        uint32_t lap_in_call; /* The number of the latest lap. */
        lw_ref entered_from;  /* Scratch, of a range. */
        uint32_t due;         /* Scratch, of a sampled block. */
    };
    uint64_t first_call;
    uint64_t start; /* When the latest timed call began, or the counter was last set. */
    struct lw_tally tally;
    lw_ref next;                  /* The thread's next node, in order of creation. */
    uint32_t index, parent_index; /* Positions in that order. The root is 0. */
    union {
        uint32_t lap;
        uint32_t is_concurrent; /* Of a range: see concurrent.h. */
    };
    uint16_t name_length;
    uint8_t kind;
    uint8_t name_cut;     /* The name was longer than LW_NAME_LIMIT. */
    uint8_t later_laps;   /* It stands for `lap` and every higher number. */
    uint8_t removed;      /* While it is not valid, its name is not a known stat. */
    uint8_t self_blurred; /* Its self time is an estimate, after a child's reset or an overlap. */
    uint8_t reset_alone;  /* Its latest reset was by name, so its children may have older calls. */
    char name[];
};

/* In a node's `start`: another thread has ended the open call, whose length in ticks follows. */
#define LW_START_MOVED (1ULL << 63)
#define LW_START_RESET (1ULL << 62) /* And a reset came after that, so it does not count. */
#define LW_START_LENGTH (LW_START_RESET - 1)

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
    lw_ref holes, scraps;
    uint32_t prune_after;
    uint8_t is_prunable, has_left_calls, spare[2];
    uint64_t serial;
};

enum lw_record_type {
    LW_RECORD_FACT = 1,    /* A key and a value, each with a closing NUL. */
    LW_RECORD_WARNING = 2, /* A code and a message, likewise. */
    LW_RECORD_PHASE = 3,
    LW_RECORD_COMMAND = 4,   /* See command.h. */
    LW_RECORD_ARGUMENTS = 5, /* The process's command line, with a closing NUL. */
    LW_RECORD_LABEL = 6,
    LW_RECORD_SERIES = 7,
    LW_RECORD_GPU = 8,        /* See gpu.h. */
    LW_RECORD_TRIAL = 9,      /* See trial.h. */
    LW_RECORD_CANDIDATE = 10, /* The candidate that this file is of, with a closing NUL. */
    LW_RECORD_OPERATORS = 11, /* See model.h. */
    LW_RECORD_OUTPUT = 12,
    LW_RECORD_BARRIER = 13,  /* See barrier.h. */
    LW_RECORD_MPI_RANK = 15, /* See mpi.h. */
    LW_RECORD_MPI_WINDOW = 16,
    LW_RECORD_MPI_WANTED = 17, /* A launcher was given --mpi. It has no payload. */
    LW_RECORD_MEMBER_END = 18, /* See command.h. */
    LW_RECORD_COLLECTION = 19, /* See collected.h. */
    LW_RECORD_COLLECTED_ROW = 20,
    LW_RECORD_COLLECTED_RUN = 21,
    LW_RECORD_DEVICE = 22, /* See device.h. */
    LW_RECORD_DEVICE_WORK = 23,
    LW_RECORD_LAUNCHES = 24,
    LW_RECORD_WARMUP = 26,       /* See warmup.h. */
    LW_RECORD_CONCURRENT = 27,   /* See concurrent.h. */
    LW_RECORD_TORCH_WANTED = 28, /* A launcher was given --torch. It has no payload. */
    LW_RECORD_STEPS = 29,        /* See steps.h. */
    LW_RECORD_TORCH_RANK = 30,   /* See mpi.h. */
    LW_RECORD_TORCH_WINDOW = 31,
    LW_RECORD_STACKS = 32, /* See stacks.h. */
    LW_RECORD_TOKENS = 33, /* See model.h. */
    LW_RECORD_PREDICTIONS = 34,
    LW_RECORD_STAGE_OPERATORS = 35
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

enum lw_level {
    LW_LEVEL_HWM, /* The process's highest RSS so far. */
    LW_LEVEL_PSS,
    LW_LEVEL_GPU, /* The process's own memory on all visible GPUs. */
    LW_LEVELS
};

#define LW_LEVEL_BIT(level) (1U << (level))

/* In bytes, or -1. The peak is the largest reading. */
struct lw_level_span {
    int64_t start, end, peak;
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
    struct lw_level_span levels[LW_LEVELS];
    uint64_t wanted_levels;     /* The bits of those that the phase or a monitor asked for. */
    int64_t began_ns, ended_ns; /* The earliest run's start and the latest's end. Monotonic. */
    uint64_t estimated_levels;  /* The bits of those in which a reading was an estimate. */
    uint64_t reserved[5];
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
    uint32_t was_reset;            /* Then, with no runs, it is as if it had never begun. */
    lw_ref newest_runs, same_hash; /* Scratch. */
    char gpu_unknown[160];         /* Why its GPU memory could not be read. It ends in NUL. */
    char name[];
};

enum lw_series_unit {
    LW_SERIES_BYTES,
    LW_SERIES_CORES,
    LW_SERIES_FRACTION, /* From 0 to 1. */
    LW_SERIES_WATTS,
    LW_SERIES_UNITS
};

enum {
    LW_SERIES_POINTS = 1024
};

/* One reading, or several that were merged. It covers the time up to `end_ns`, which is monotonic.
 */
struct lw_series_point {
    int64_t end_ns, covered_ns;
    double mean, max;
};

struct lw_series_state {
    uint64_t readings;
    uint32_t thinnings, count; /* The `count` finished points are at the parity of `thinnings`. */
    uint64_t open_readings;    /* Unless this is 0, `open` is the last point. */
    struct lw_series_point open;
};

struct lw_series_record {
    uint64_t sequence; /* The current state is at its parity. */
    struct lw_series_state states[2];
    uint32_t unit;
    lw_ref next_series; /* Scratch. */
    struct lw_series_point points[2][LW_SERIES_POINTS];
    char name[];
};

/* What timeline events are called. A name and a set's name follow, each with a closing NUL. */
struct lw_label_record {
    uint64_t key;
    uint8_t kind, name_cut;
    uint8_t reserved[2];
    uint32_t depth; /* Of a scope or an instant: 1 outside any scope. */
    char names[];
};

/* One slot of the timeline. A slot whose label is 0 is an extra for the event after it. */
struct lw_event {
    uint64_t time;   /* The start, in ticks. In an extra: a length, or a counter's value. */
    uint32_t length; /* In ticks, unless there is an extra. In an extra: a lap's number. */
    lw_ref label;    /* The ref of a record, which leaves LW_EVENT_FLAGS free. */
};

enum {
    LW_EVENT_UNENDED = 1, /* A scope that was left without ending. */
    LW_EVENT_FLAGS = 7
};

/* One thread's events, in the order they ended. In a chunk, the next segment follows its slots. */
struct lw_segment {
    uint64_t serial; /* Rises through the file's life. 0 hides this segment and those after it. */
    uint32_t count, capacity; /* Of slots. */
    int64_t thread_id;
    char thread_name[LW_THREAD_NAME_BYTES];
    uint32_t extras; /* Scratch. */
    lw_ref chunk;    /* Scratch. */
    struct lw_event slots[];
};

/* The unit in which the timeline is reused. Its first segment follows. */
struct lw_chunk {
    lw_ref next;
    uint32_t bytes;           /* With this head. */
    lw_ref next_queued, room; /* Scratch. */
    uint64_t left_ticks;      /* Scratch. */
    uint64_t reserved[5];
};

struct lw_timeline {
    uint64_t limit; /* In bytes. 0 if the timeline was never on. */
    lw_ref chunks;
    uint32_t reserved;
    uint64_t cleared;    /* Events that ended before this tick are no longer wanted. */
    uint64_t lost;       /* Wanted events that were overwritten or found no room, */
    uint64_t lost_until; /* none of which ended after this tick. */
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
    struct lw_timeline timeline;
    uint64_t job_key;  /* These three are 0 outside a job. */
    uint32_t job_size; /* Its number of ranks, or 0 if that is unknown. */
    uint32_t job_launcher;
    int64_t reset_wall_ns;          /* When anything was last reset, or 0. */
    int64_t least_cpu_interval_ns;  /* CPU time gives no rate over less. 0 where it is exact. */
    uint64_t stretch, stretch_peak; /* Scratch: see stretch.h. */
    int64_t cpu_before_ns;          /* What the process had used by `started`. */
    uint64_t pss_estimates;         /* How many of its readings of the PSS were estimates. */
    uint64_t family_key;            /* Equal for a program and its forks, or 0. */
    lw_ref shared_file;             /* See shared_file.h. 0 in a file of one process. */
    uint32_t shared_kib_limit;      /* Scratch: a larger file is not taken over. 0 at first. */
    uint32_t is_undated;            /* Its wall times count from an unknown moment. */
    uint32_t exit_status_plus_one;  /* What exit was given, or 0 if that is unknown. */
    uint64_t reserved[34];
};

static_assert(sizeof(struct lw_tally) == 104, "layout");
static_assert(sizeof(struct lw_node) == 192, "layout");
static_assert(sizeof(struct lw_thread) == 128, "layout");
static_assert(sizeof(struct lw_record) == 16, "layout");
static_assert(sizeof(struct lw_phase_totals) == 256, "layout");
static_assert(sizeof(struct lw_run_block) == 16, "layout");
static_assert(sizeof(struct lw_phase_record) == 704, "layout");
static_assert(sizeof(struct lw_series_record) == 128 + 65536, "layout");
static_assert(sizeof(struct lw_label_record) == 16, "layout");
static_assert(sizeof(struct lw_event) == 16, "layout");
static_assert(sizeof(struct lw_segment) == 64, "layout");
static_assert(sizeof(struct lw_chunk) == 64, "layout");
static_assert(sizeof(struct lw_header) == 1024, "layout");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "recordings are little-endian");

#endif
