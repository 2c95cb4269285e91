/* The figures of one run, as one list of scopes, phases, stats and counters. */
#ifndef LW_CLI_BENCH_COMMAND_COLLECT_READING_H
#define LW_CLI_BENCH_COMMAND_COLLECT_READING_H

#include "base/index.h"
#include "profile/profile.h"

struct cli_item {
    enum lw_collected_kind kind;
    const char *name, *set;
    uint32_t parent; /* An earlier item, or LW_NO_INDEX. */
    uint64_t key;    /* Of all those, and the same in every run. */
    struct lw_repeat figures;
    uint32_t row; /* In the benchmark's table, or LW_NO_INDEX. */
};

/* It borrows the profile's strings. */
struct cli_reading {
    struct cli_item *items;
    size_t count;
    struct lw_index by_key;
};

/* Returns false if memory runs out. Free it in any case. */
bool cli_reading_fill(struct cli_reading *reading, const struct lapwing_profile *profile);

/* The index of an item, which is added if it is new. LW_NO_INDEX if memory runs out. */
uint32_t cli_reading_place(struct cli_reading *reading, enum lw_collected_kind kind,
                           uint32_t parent, const char *name, const char *set);

void cli_reading_free(struct cli_reading *reading);

#endif
