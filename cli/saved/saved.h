/* Reads a saved JSON report back into a profile. */
#ifndef LW_CLI_SAVED_SAVED_H
#define LW_CLI_SAVED_SAVED_H

#include "cli/json/stream.h"

#include "profile/profile.h"

#define SAVED_WHAT_FITS \
    "give a recording, a Chrome trace, or the output of lapwing report --format json"

/* Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int saved_load(struct json_stream *stream, struct lapwing_profile **profile);

#endif
