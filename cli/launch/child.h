/* Running a program as the subject of a recording. */
#ifndef LW_CLI_LAUNCH_CHILD_H
#define LW_CLI_LAUNCH_CHILD_H

#include "cli/launch/polling.h"
#include "cli/stacks/stacks.h"

#include <stdbool.h>

struct cli_child_options {
    const char *folder;
    char *const *argv;         /* Searched for on PATH. */
    bool keep_peak;            /* Overrides LAPWING_RESET_PEAK=1. */
    bool mpi;                  /* Note that MPI calls are expected. */
    bool torch;                /* Likewise for PyTorch's. */
    uint32_t stacks_hz;        /* Or 0. */
    struct cli_stacks *stacks; /* Null, or opened at that rate. */
    struct cli_polling polling;
};

struct cli_child_result {
    int exit_status; /* -1 if it was killed. */
    int signal;      /* 0 if it exited. */
};

/* Whether children lower the kernel's high-water mark at each phase. Only our own workers may
 * unasked, since it falsifies the peak that the program and other tools read. */
enum cli_peak_reset {
    CLI_RESET_NEVER,
    CLI_RESET_IF_SET,
    CLI_RESET_ALWAYS
};

/* Starts this process's recording as a launcher's, and sends its children's to the same folder.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_child_direct(const char *to, enum cli_peak_reset reset);

/* Starts the program with its recording directed to the folder, forwards signals to it, waits,
 * and polls its process tree. It inherits the environment and every descriptor that is
 * not close-on-exec. Call this once in a process.
 * Returns 0 if it ran. Otherwise it prints the cause and returns the status to exit with. */
int cli_child_run(const struct cli_child_options *options, struct cli_child_result *result);

#endif
