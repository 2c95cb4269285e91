/* What a worker tells `lapwing bench`. The two share this as a mapped file, so the command can
 * still read it after a crash. A worker is started as
 *
 *     WORKER DESCRIPTOR ARGUMENT...
 *
 * with the file's descriptor and the arguments of `bench`. It prints no errors itself. */
#ifndef LW_CLI_BENCH_STATUS_H
#define LW_CLI_BENCH_STATUS_H

#include <stdbool.h>

struct cli_bench_status {
    char phase[16];    /* Empty before the first and after the last. */
    char error[2048];  /* Empty unless the worker gave up. */
    char advice[4096]; /* Lines that name the flags to try if the present step fails. */
    bool progress;     /* A progress line is on the terminal, and must be erased. */
    bool measured;     /* A timed run has finished. */
    bool finished;     /* Every phase ran. */
};

#define CLI_ERASE_LINE "\r\033[K"

#endif
