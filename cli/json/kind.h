/* Tells a saved report from a Chrome trace. */
#ifndef LW_CLI_JSON_KIND_H
#define LW_CLI_JSON_KIND_H

#include "cli/json/stream.h"

enum json_kind {
    JSON_OF_NOTHING, /* White space at most. */
    JSON_OF_REPORT,  /* Or any other object that is no trace, for the report's reader to name. */
    JSON_OF_TRACE,
    JSON_OF_OTHER
};

/* Judges by the start of the text, which it does not consume. */
enum json_kind json_kind_of(struct json_stream *stream);

#endif
