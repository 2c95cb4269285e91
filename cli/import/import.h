/* Turns Chrome traces into a recording. */
#ifndef LW_CLI_IMPORT_IMPORT_H
#define LW_CLI_IMPORT_IMPORT_H

#include "cli/import/skipped.h"
#include "cli/json/stream.h"

#include "base/index.h"

#include <stdbool.h>

/* Set the first two, and zero the rest. */
struct import {
    const char *folder;
    bool is_of_ranks; /* There are several traces. */
    uint64_t events;  /* A beginning and its end count as one. */
    struct skipped skipped;
    struct lw_index ranks; /* For each that is taken, whether a job gave it. */
};

/* The files are hidden and temporary: see cli/writer/temporary_files.h.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int import_trace(struct import *import, struct json_stream *stream);

void import_free(struct import *import);

/* Imports one trace to a folder that is removed when the command ends. The caller frees the path.
 * Null once the cause is printed. */
char *import_for_now(struct json_stream *stream);

#endif
