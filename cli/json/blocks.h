/* A source's text in blocks, some of which are read ahead and skimmed on other threads. Internal to
 * cli/json. */
#ifndef LW_CLI_JSON_BLOCKS_H
#define LW_CLI_JSON_BLOCKS_H

#include "cli/json/skimmer.h"
#include "cli/json/source.h"

#include <pthread.h>

enum {
    JSON_BLOCKS = 5
};

struct json_block {
    char *bytes;
    size_t size, capacity;
    struct json_stretch skimmed; /* Empty if none of it was. */
    void *findings;
    const struct json_skimmer *skimmer; /* Null unless `thread` is to be joined. */
    pthread_t thread;
};

/* Open its source, and zero the rest. */
struct json_blocks {
    struct json_source source;
    const struct json_skimmer *skimmer; /* It may be null, or set later. */
    struct json_block ring[JSON_BLOCKS];
    size_t read, given;
};

/* It lasts until the next call, and is empty after the end or a failure. Blocks that are read from
 * now on have room for at least `least_bytes`. */
const struct json_block *json_blocks_next(struct json_blocks *blocks, size_t least_bytes);

static inline bool json_blocks_have_ended(const struct json_blocks *blocks)
{
    return blocks->source.has_ended && blocks->given == blocks->read;
}

/* Closes the source too. */
void json_blocks_close(struct json_blocks *blocks);

#endif
