/* What ran on one process's devices. A zeroed one is empty. */
#ifndef LW_CLI_WRITER_DEVICES_H
#define LW_CLI_WRITER_DEVICES_H

#include "cli/writer/gaps.h"
#include "cli/writer/nest.h"

struct devices {
    struct device_use *uses;
    struct named_work *work;
    struct launched_work *launched; /* By id. */
    size_t use_count, work_count, launched_count;
    size_t launched_guess; /* Ids mostly rise, so the next one to be claimed is often here. */
    struct lw_index work_by_name;
    struct gap_watch gaps;
};

/* Puts the process's streams on the timeline, and adds up their work. */
void devices_read(struct devices *devices, struct timeline *timeline, writer_process process);

/* Gives `scope` the work that has this id, unless an earlier call had it too. */
void devices_claim(struct devices *devices, uint64_t launch, struct path *scope, int64_t end);

/* Once the paths are written. It frees what `devices` holds. */
void devices_write(struct devices *devices, const struct paths *paths, struct timeline *timeline);

#endif
