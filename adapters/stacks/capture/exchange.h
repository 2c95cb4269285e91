/* The memory that a launcher shares with its agents: a table, and then a lane for each process.
 * A process maps no lane but its own. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_EXCHANGE_H
#define LW_ADAPTERS_STACKS_CAPTURE_EXCHANGE_H

#include "adapters/stacks/capture/messages.h"

/* "PATH NAME": a descriptor of the launcher's under /proc, and the name of the memfd behind it. */
#define EXCHANGE_SETTING "LAPWING_STACKS_EXCHANGE"

enum {
    MOST_LANES = 4000,
    EXCHANGE_TABLE_BYTES = 16 << 10,
    LANE_HEAD_BYTES = 2 << 10,
    LANE_PATH_BYTES = 1800
};

struct exchange_table {
    uint64_t pid_namespace; /* The launcher's, as an inode. */
    uint64_t period_ns;     /* Between samples. */
    uint64_t event_ns;      /* Between the signals of a perf event. */
    uint64_t timer_ns;      /* Between those of a thread's timer, which waits for a tick. */
    uint64_t lane_bytes;
    uint32_t lane_count;
    uint32_t is_closed;
    uint32_t lanes_used; /* No later one has ever had an owner. */
    uint32_t claims;
    int32_t owners[MOST_LANES]; /* Pids, or 0. */
};

#define LANE_HALF_BIT (1ULL << 63)

/* Two halves follow the head. Threads reserve room in one and then add to its `committed`, while
 * the launcher empties the other. Each starts anew from its beginning, so few pages are touched. */
struct lane {
    uint64_t reserved; /* LANE_HALF_BIT, and the bytes reserved in that half. */
    uint64_t committed[2];
    uint64_t lost_ns;     /* Samples that found no room. */
    uint64_t unloads;     /* Rises before and after each dlclose. */
    uint32_t uses_signal; /* The program has its own use for SIGURG. */

    uint32_t claim; /* Its number among the table's claims. It is stored last, and never 0. */
    uint32_t refusal;
    uint32_t has_other_python; /* One whose frames cannot be read. */
    uint64_t address;          /* Of this lane, in the process, */
    uint64_t first_module;     /* and of the loader's first link_map. */
    struct python_runtime python;
    char name[TASK_NAME_BYTES], program[LANE_PATH_BYTES];
};

static inline uint64_t lane_half_bytes(uint64_t lane_bytes)
{
    return (lane_bytes - LANE_HEAD_BYTES) / 2;
}

static inline char *lane_half(struct lane *lane, uint64_t lane_bytes, unsigned half)
{
    return (char *)lane + LANE_HEAD_BYTES + half * lane_half_bytes(lane_bytes);
}

_Static_assert(sizeof(struct exchange_table) <= EXCHANGE_TABLE_BYTES, "layout");
_Static_assert(sizeof(struct lane) <= LANE_HEAD_BYTES, "layout");

#endif
