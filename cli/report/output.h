/* Where a result goes: standard output, or the FILE of `-o FILE`. One may be open at a time. */
#ifndef LW_CLI_REPORT_OUTPUT_H
#define LW_CLI_REPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct cli_output {
    FILE *stream;
    const char *name;
    char *target; /* The file to replace. Null when writing in place. */
};

/* A null `path`, or "-", is standard output. A regular file is written under another name and
 * renamed when whole; a device or a FIFO is written in place.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_output_open(struct cli_output *output, const char *path);

/* `status` is 0, or the LAPWING_ERROR code of whatever wrote to the stream, with the cause of
 * LAPWING_ERROR_IO still in errno. A reader that closed its pipe early is no failure.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_output_close(struct cli_output *output, int status);

#endif
