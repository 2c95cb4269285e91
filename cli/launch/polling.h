/* What is read of a process tree, and how often. */
#ifndef LW_CLI_LAUNCH_POLLING_H
#define LW_CLI_LAUNCH_POLLING_H

#include <stdbool.h>
#include <stdint.h>

struct cli_polling {
    int64_t interval_ns;
    uint64_t gpus;     /* A bit for each visible GPU that is chosen. */
    bool skip_pss;     /* Reading it would disturb timed runs. */
    bool skip_members; /* They would be a chance few of a benchmark's many runs. */
};

#endif
