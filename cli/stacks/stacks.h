/* The launcher's part in `lapwing run --stacks`. It collects what the agents copy, samples blocked
 * threads from outside, and passes both to the unwinder, which records them.
 * Call these in order. Those that take `stacks` do nothing if it is null. */
#ifndef LW_CLI_STACKS_STACKS_H
#define LW_CLI_STACKS_STACKS_H

#include <stdint.h>

enum {
    CLI_STACKS_DEFAULT_HZ = 250,
    CLI_STACKS_MOST_HZ = 10000
};

struct cli_stacks;

/* Puts what an agent needs in the environment. Null once the cause is printed. */
struct cli_stacks *cli_stacks_open(uint32_t rate_hz, const char *unwinder);

/* While the command is held, and once the recorder has started. `command` is kept. */
void cli_stacks_prepare(struct cli_stacks *stacks, int32_t pid, const char *command,
                        const char *folder);

/* After the command's release, and at its end. */
void cli_stacks_start(struct cli_stacks *stacks);
void cli_stacks_stop(struct cli_stacks *stacks);

/* Waits until every sample is recorded. */
void cli_stacks_close(struct cli_stacks *stacks);

#endif
