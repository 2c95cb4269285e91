/* Reads a Chrome trace's JSON, an event at a time. */
#ifndef LW_CLI_IMPORT_PARSE_H
#define LW_CLI_IMPORT_PARSE_H

#include "cli/import/event.h"
#include "cli/json/stream.h"

/* Gives `take` each whole item of the list of events, until it returns false. An item that is no
 * object has no phase. A list that merely lacks its last bracket, or has a comma before it, gives
 * JSON_WHOLE. */
enum json_end trace_parse(struct json_stream *stream, struct trace_header *header,
                          bool (*take)(void *context, struct trace_event *event), void *context);

#endif
