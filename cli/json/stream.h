/* Feeds a file or pipe of JSON to yajl, in memory that grows only with the longest token. */
#ifndef LW_CLI_JSON_STREAM_H
#define LW_CLI_JSON_STREAM_H

#include "cli/json/skimmer.h"

#include <stddef.h>
#include <stdint.h>
#include <yajl/yajl_parse.h>

/* Text that reaches either of the last two is refused. */
enum {
    JSON_START_BYTES = 64 << 10,
    JSON_TOKEN_LIMIT_MIB = 64,
    JSON_DEPTH_LIMIT = 2048
};

enum json_end {
    JSON_WHOLE,
    JSON_CUT,     /* The text or the gzip ended early. Nothing is printed. */
    JSON_STOPPED, /* By a callback's 0, or by json_stream_stop_after. Nothing is printed. */
    JSON_FAILED   /* The cause is printed. */
};

struct json_stream;

/* Plain or gzipped, in UTF-8 or UTF-16. Borrows `path`. Null once the cause is printed. */
struct json_stream *json_stream_open(const char *path);
void json_stream_close(struct json_stream *stream);

const char *json_stream_path(const struct json_stream *stream);

/* Up to JSON_START_BYTES of the text, as UTF-8 without a byte order mark or a terminator.
 * They are not consumed, and last until the parse. */
const char *json_stream_start(struct json_stream *stream, size_t *size);

/* Once for each stream. Strings may hold invalid UTF-8. The last number of a cut text may lack
 * digits. */
enum json_end json_stream_parse(struct json_stream *stream, const yajl_callbacks *callbacks,
                                void *context);

/* The first place from `at` on that is not white space, or `size`. */
size_t json_skip_space(const char *text, size_t size, size_t at);

/* The bytes of text parsed so far. A callback may call these two. */
uint64_t json_stream_offset(const struct json_stream *stream);
/* The parse stops within one read of passing `offset`. */
void json_stream_stop_after(struct json_stream *stream, uint64_t offset);

/* Before the parse. The skimmer must outlast the stream. */
void json_stream_skim(struct json_stream *stream, const struct json_skimmer *skimmer);

/* Lets a list have a comma before its "]". `reopen` gets the callbacks' context, and gives a text
 * that opens the same objects and lists as are open, or null if this list may not have one. */
void json_stream_allow_last_comma(struct json_stream *stream,
                                  const char *(*reopen)(const void *context));

/* After JSON_CUT: whether the gzip ended early, and not only the text in it. */
bool json_stream_lacks_bytes(const struct json_stream *stream);

/* Where the parse ended. The second prints that the text is not valid JSON there. */
uint64_t json_stream_line(const struct json_stream *stream);
enum json_end json_stream_refuse(const struct json_stream *stream, const char *fault);

#endif
