/* Takes the place of this folder in a build that cannot sample stacks. */
#include "cli/stacks/stacks.h"

#include "cli/cli.h"

#include <stddef.h>

struct cli_stacks *cli_stacks_open(uint32_t rate_hz, const char *unwinder)
{
    (void)rate_hz, (void)unwinder;
    cli_fail("this lapwing was built without --stacks");
    return NULL;
}

void cli_stacks_prepare(struct cli_stacks *stacks, int32_t pid, const char *command,
                        const char *folder)
{
    (void)stacks, (void)pid, (void)command, (void)folder;
}

void cli_stacks_start(struct cli_stacks *stacks)
{
    (void)stacks;
}

void cli_stacks_stop(struct cli_stacks *stacks)
{
    (void)stacks;
}

void cli_stacks_close(struct cli_stacks *stacks)
{
    (void)stacks;
}
