/* Sorts any number of items in bounded memory, by keeping sorted runs in a file without a name. */
#ifndef LW_CLI_WRITER_SORTER_H
#define LW_CLI_WRITER_SORTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The order is by `group`, then `start`, then latest `end` first, then `order`. */
struct sorted_item {
    uint64_t group;
    int64_t start, end;
    int64_t order;
    uint64_t value; /* From here on, it is the caller's. */
    uint32_t name;
    uint32_t track : 24, kind : 8;
};

#define SORTED_TRACK_LIMIT ((1U << 24) - 1)

/* Set `folder`, and zero the rest. */
struct sorter {
    const char *folder;
    int error; /* The errno of the first failed write or read. Items have then been lost. */
    int file;
    struct sorted_item *items; /* Those that are in no run yet. */
    size_t count;
    uint64_t stored;
    struct sorted_run *runs; /* While reading, a heap by each one's next item. */
    size_t run_count;
    bool is_reading;
};

void sorter_add(struct sorter *sorter, const struct sorted_item *item);

/* Ends the adding, or begins the reading again. */
void sorter_rewind(struct sorter *sorter);

/* False after the last. */
bool sorter_next(struct sorter *sorter, struct sorted_item *item);

void sorter_free(struct sorter *sorter);

#endif
