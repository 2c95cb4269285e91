#include "cli/json/blocks.h"

#include <errno.h>
#include <stdlib.h>

static void *skim(void *context)
{
    struct json_block *block = context;
    block->skimmed = block->skimmer->skim(block->bytes, block->size, block->findings);
    return NULL;
}

/* A block that gets no memory or no thread is only left to the stream's own parser. */
static void begin_skimming(struct json_block *block, const struct json_skimmer *skimmer)
{
    if (!block->findings)
        block->findings = malloc(skimmer->findings_bytes);
    block->skimmer = skimmer;
    if (!block->findings || pthread_create(&block->thread, NULL, skim, block) != 0)
        block->skimmer = NULL;
}

static void end_skimming(struct json_block *block)
{
    if (block->skimmer)
        pthread_join(block->thread, NULL);
    block->skimmer = NULL;
}

static void read_block(struct json_blocks *blocks, size_t capacity)
{
    struct json_block *block = &blocks->ring[blocks->read++ % JSON_BLOCKS];
    block->size = block->skimmed.from = block->skimmed.to = 0;
    if (capacity > block->capacity) {
        free(block->bytes);
        block->bytes = malloc(capacity);
        block->capacity = capacity;
    }
    if (!block->bytes)
        json_source_fail(&blocks->source, ENOMEM);
    else if (!blocks->source.has_ended)
        block->size = json_source_read(&blocks->source, block->bytes, capacity);
    if (blocks->skimmer && block->size && block->size <= JSON_SKIMMED_BYTES)
        begin_skimming(block, blocks->skimmer);
}

const struct json_block *json_blocks_next(struct json_blocks *blocks, size_t least_bytes)
{
    bool reads_ahead = blocks->skimmer && least_bytes <= JSON_SKIMMED_BYTES;
    while (blocks->read == blocks->given ||
           (reads_ahead && !blocks->source.has_ended && blocks->read < blocks->given + JSON_BLOCKS))
        read_block(blocks, reads_ahead ? JSON_SKIMMED_BYTES : least_bytes);
    struct json_block *block = &blocks->ring[blocks->given++ % JSON_BLOCKS];
    end_skimming(block);
    return block;
}

void json_blocks_close(struct json_blocks *blocks)
{
    for (struct json_block *block = blocks->ring; block < blocks->ring + JSON_BLOCKS; block++) {
        end_skimming(block);
        free(block->bytes);
        free(block->findings);
    }
    json_source_close(&blocks->source);
}
