/* Lets other threads parse most of a long list of objects.
 *
 * A skimmer guesses where an item ends in a block of text, and parses as many whole items after it
 * as it can. The stream's own parser then checks the guess: only if an item ends at that very byte
 * does it pass over what was skimmed. So a wrong guess costs only time, and every fault in the text
 * is found by that one parser. */
#ifndef LW_CLI_JSON_SKIMMER_H
#define LW_CLI_JSON_SKIMMER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JSON_SKIMMED_BYTES = 512 << 10 /* The largest block that is skimmed. */
};

/* From just after one item's last byte to just after a later one's. */
struct json_stretch {
    size_t from, to;
};

struct json_skimmer {
    size_t findings_bytes;

    /* It runs on another thread, and may write only to `findings`. */
    struct json_stretch (*skim)(const char *text, size_t size, void *findings);

    /* These two get the callbacks' context. The first counts the items that those have ended. The
     * second stands for their calls over a stretch, and returns false to stop the parse. */
    uint64_t (*count_items)(const void *context);
    bool (*take)(void *context, const void *findings);
};

#endif
