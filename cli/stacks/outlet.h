/* The stream of messages to the unwinder. They wait in memory while it reads a large file, so
 * sending never holds up the sampling. */
#ifndef LW_CLI_STACKS_OUTLET_H
#define LW_CLI_STACKS_OUTLET_H

#include "adapters/stacks/capture/messages.h"

#include <sys/types.h>

struct outlet {
    pid_t unwinder; /* Or 0. */
    int channel;    /* -1 once the unwinder has gone. */
    char *bytes;
    size_t sent, used, capacity;
};

/* Returns 0 or an errno. Close it either way. */
int outlet_open(struct outlet *outlet, char *const *argv);

/* Its copy, or null for a sample that finds too much waiting. */
struct message *outlet_add(struct outlet *outlet, uint32_t process, const struct message *message);

static inline size_t outlet_waiting_bytes(const struct outlet *outlet)
{
    return outlet->used - outlet->sent;
}

/* Sends what can go at once. */
void outlet_flush(struct outlet *outlet);

/* Sends the rest, and waits for the unwinder. False if that failed. */
bool outlet_close(struct outlet *outlet);

#endif
