#include "cli/json/stream.h"

#include "cli/cli.h"
#include "cli/json/blocks.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_READ = 2 * JSON_START_BYTES,
    TOKEN_LIMIT = JSON_TOKEN_LIMIT_MIB << 20,
    LONGEST_QUOTE = 20
};

enum overrun {
    NO_OVERRUN,
    TOO_LONG,
    TOO_DEEP,
    NO_MEMORY
};

struct json_stream {
    struct json_blocks blocks;
    const struct json_block *block;
    const char *bytes; /* The block's. Those from `start` to `end` are not yet passed. */
    size_t start, end;
    uint64_t offset, line, column; /* Of `start`. The column counts the characters before it. */
    uint64_t last_offset;
    const char *(*reopen)(const void *context);

    yajl_handle parser;
    yajl_callbacks callbacks; /* The parser reads them from here. */
    void *context;
    bool is_in_bytes;     /* The parser is, so its count of them applies. */
    size_t largest_block; /* That the parser has asked for. */
    jmp_buf on_overrun;
};

/* The inner loop has a fixed length and a narrow sum, so that it is vectorised at -O2. */
static size_t count_bytes(const char *text, size_t size, unsigned char mask, unsigned char wanted)
{
    enum {
        BLOCK = 240
    };
    const unsigned char *bytes = (const unsigned char *)text;
    size_t count = 0, at = 0;
    for (; at + BLOCK <= size; at += BLOCK) {
        unsigned char in_block = 0;
        for (size_t i = 0; i < BLOCK; i++)
            in_block = (unsigned char)(in_block + ((bytes[at + i] & mask) == wanted));
        count += in_block;
    }
    for (; at < size; at++)
        count += (bytes[at] & mask) == wanted;
    return count;
}

static void pass(struct json_stream *stream, size_t count)
{
    const char *text = stream->bytes + stream->start, *newline = memrchr(text, '\n', count);
    size_t above = newline ? (size_t)(newline + 1 - text) : 0, rest = count - above;
    stream->line += count_bytes(text, above, 0xff, '\n');
    stream->column = newline ? 0 : stream->column;
    stream->column += rest - count_bytes(text + above, rest, 0xc0, 0x80);
    stream->start += count;
    stream->offset += count;
}

/* yajl lexes an unfinished token anew with each read. Reads that grow with it keep that linear. */
static void refill(struct json_stream *stream)
{
    size_t capacity = stream->largest_block > LEAST_READ ? stream->largest_block : LEAST_READ;
    stream->block = json_blocks_next(&stream->blocks, capacity);
    stream->bytes = stream->block->bytes;
    stream->start = 0;
    stream->end = stream->block->size;
}

struct json_stream *json_stream_open(const char *path)
{
    struct json_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        cli_fail("%s cannot be read (%s)", path, strerror(ENOMEM));
        return NULL;
    }
    *stream = (struct json_stream){.line = 1, .last_offset = UINT64_MAX};
    json_source_open(&stream->blocks.source, path);
    refill(stream);
    if (stream->blocks.source.is_cut && !stream->end) {
        cli_fail("%s is cut short, before any text: copy or save it again", path);
    } else if (!stream->blocks.source.has_failed) {
        stream->start = stream->end >= 3 && memcmp(stream->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        return stream;
    }
    json_stream_close(stream);
    return NULL;
}

void json_stream_close(struct json_stream *stream)
{
    if (!stream)
        return;
    json_blocks_close(&stream->blocks);
    free(stream);
}

const char *json_stream_path(const struct json_stream *stream)
{
    return stream->blocks.source.path;
}

const char *json_stream_start(struct json_stream *stream, size_t *size)
{
    size_t waiting = stream->end - stream->start;
    *size = waiting < JSON_START_BYTES ? waiting : JSON_START_BYTES;
    return stream->bytes + stream->start;
}

size_t json_skip_space(const char *text, size_t size, size_t at)
{
    while (at < size && isspace((unsigned char)text[at]))
        at++;
    return at;
}

static size_t parsed_bytes(const struct json_stream *stream)
{
    return stream->is_in_bytes ? yajl_get_bytes_consumed(stream->parser) : 0;
}

uint64_t json_stream_offset(const struct json_stream *stream)
{
    return stream->offset + parsed_bytes(stream);
}

void json_stream_stop_after(struct json_stream *stream, uint64_t offset)
{
    stream->last_offset = offset;
}

void json_stream_allow_last_comma(struct json_stream *stream,
                                  const char *(*reopen)(const void *context))
{
    stream->reopen = reopen;
}

bool json_stream_lacks_bytes(const struct json_stream *stream)
{
    return stream->blocks.source.is_cut;
}

void json_stream_skim(struct json_stream *stream, const struct json_skimmer *skimmer)
{
    stream->blocks.skimmer = skimmer;
}

uint64_t json_stream_line(const struct json_stream *stream)
{
    return stream->line;
}

enum json_end json_stream_refuse(const struct json_stream *stream, const char *fault)
{
    cli_fail("%s is not valid JSON: line %" PRIu64 ", column %" PRIu64 ": %s",
             stream->blocks.source.path, stream->line, stream->column ? stream->column : 1, fault);
    return JSON_FAILED;
}

/* yajl has no limits and checks no allocation, so its allocator does both, at no cost for each
 * token. Its buffers for tokens double. Its stack takes a byte a level, and grows in small steps.
 */
static void *resize_block(void *context, void *block, size_t size)
{
    struct json_stream *stream = context;
    if (size > TOKEN_LIMIT)
        longjmp(stream->on_overrun, TOO_LONG);
    if (size > JSON_DEPTH_LIMIT && size & (size - 1))
        longjmp(stream->on_overrun, TOO_DEEP);
    void *resized = realloc(block, size);
    if (!resized)
        longjmp(stream->on_overrun, NO_MEMORY);
    stream->largest_block = size > stream->largest_block ? size : stream->largest_block;
    return resized;
}

static void *allocate_block(void *context, size_t size)
{
    return resize_block(context, NULL, size);
}

static void free_block(void *context, void *block)
{
    (void)context;
    free(block);
}

static void pass_parsed(struct json_stream *stream)
{
    pass(stream, parsed_bytes(stream));
    stream->is_in_bytes = false;
}

/* The word in which the parser stopped, if any. */
static int find_word(const struct json_stream *stream, const char **word)
{
    const unsigned char *bytes = (const unsigned char *)stream->bytes;
    size_t first = stream->start, end = first;
    while (first > 0 && end - first < LONGEST_QUOTE / 2 && isalnum(bytes[first - 1]))
        first--;
    while (end < stream->end && end - first < LONGEST_QUOTE && isalnum(bytes[end]))
        end++;
    *word = stream->bytes + first;
    return (int)(end - first);
}

static bool is_at_last_comma(const struct json_stream *stream)
{
    size_t at = stream->start;
    if (!at || stream->bytes[--at] != ']')
        return false;
    while (at && isspace((unsigned char)stream->bytes[at - 1]))
        at--;
    return !at || stream->bytes[at - 1] == ','; /* The comma may have been in the last read. */
}

static enum json_end refuse_syntax(struct json_stream *stream)
{
    json_source_verify(&stream->blocks.source, stream->last_offset);
    if (stream->blocks.source.has_failed)
        return JSON_FAILED;
    /* As in "lexical error: invalid char in json text.\n". */
    char *error = (char *)yajl_get_error(stream->parser, 0, NULL, 0), fault[256];
    const char *cause = strstr(error, ": "), *word;
    cause = cause ? cause + 2 : error;
    size_t length = strlen(cause);
    while (length && strchr(".\n", cause[length - 1]))
        length--;
    int quoted = find_word(stream, &word);
    snprintf(fault, sizeof fault, "%.*s%s%.*s%s", (int)length, cause, quoted ? ", near '" : "",
             quoted, word, quoted ? "'" : "");
    yajl_free_error(stream->parser, (unsigned char *)error);
    return json_stream_refuse(stream, fault);
}

/* The callbacks see nothing of `opening`. */
static void start_parser(struct json_stream *stream, const char *opening,
                         const yajl_callbacks *callbacks)
{
    if (stream->parser)
        yajl_free(stream->parser);
    stream->parser = NULL;
    stream->callbacks = (yajl_callbacks){0};
    yajl_alloc_funcs allocator = {allocate_block, resize_block, free_block, stream};
    stream->parser = yajl_alloc(&stream->callbacks, &allocator, stream->context);
    yajl_config(stream->parser, yajl_dont_validate_strings, 1);
    yajl_parse(stream->parser, (const unsigned char *)opening, strlen(opening));
    stream->callbacks = *callbacks;
}

static yajl_status parse_until(struct json_stream *stream, size_t end)
{
    stream->is_in_bytes = true;
    yajl_status status = yajl_parse(
        stream->parser, (const unsigned char *)stream->bytes + stream->start, end - stream->start);
    pass_parsed(stream);
    const char *opening = status == yajl_status_error && stream->reopen && is_at_last_comma(stream)
                              ? stream->reopen(stream->context)
                              : NULL;
    if (!opening)
        return status;
    yajl_callbacks callbacks = stream->callbacks;
    start_parser(stream, opening, &callbacks); /* yajl cannot go on after a fault. */
    status = yajl_parse(stream->parser, (const unsigned char *)"]", 1);
    return status == yajl_status_ok ? parse_until(stream, end) : status;
}

static yajl_status parse_block(struct json_stream *stream)
{
    const struct json_skimmer *skimmer = stream->blocks.skimmer;
    struct json_stretch skimmed = stream->block->skimmed;
    if (skimmed.to <= skimmed.from)
        return parse_until(stream, stream->end);
    yajl_status status = parse_until(stream, skimmed.from - 1);
    uint64_t items = skimmer->count_items(stream->context);
    if (status != yajl_status_ok || (status = parse_until(stream, skimmed.from)) != yajl_status_ok)
        return status;
    if (skimmer->count_items(stream->context) != items) {
        if (!skimmer->take(stream->context, stream->block->findings))
            return yajl_status_client_canceled;
        pass(stream, skimmed.to - skimmed.from);
    }
    return parse_until(stream, stream->end);
}

static enum json_end feed(struct json_stream *stream)
{
    for (; !stream->blocks.source.has_failed; refill(stream)) {
        yajl_status status = parse_block(stream);
        if (status == yajl_status_error)
            return refuse_syntax(stream);
        if (status == yajl_status_client_canceled || stream->offset > stream->last_offset)
            return JSON_STOPPED;
        if (!json_blocks_have_ended(&stream->blocks))
            continue;
        status = yajl_complete_parse(stream->parser);
        if (status == yajl_status_client_canceled)
            return JSON_STOPPED;
        return status == yajl_status_ok && !stream->blocks.source.is_cut ? JSON_WHOLE : JSON_CUT;
    }
    return JSON_FAILED;
}

static enum json_end refuse_overrun(struct json_stream *stream, enum overrun overrun)
{
    char fault[96];
    pass_parsed(stream);
    if (overrun == NO_MEMORY) {
        json_source_fail(&stream->blocks.source, ENOMEM);
        return JSON_FAILED;
    }
    if (overrun == TOO_LONG)
        snprintf(fault, sizeof fault, "a string or number reaches the limit of %d MiB",
                 JSON_TOKEN_LIMIT_MIB);
    else
        snprintf(fault, sizeof fault, "the nesting reaches the limit of %d levels",
                 JSON_DEPTH_LIMIT);
    return json_stream_refuse(stream, fault);
}

static enum json_end parse_within_limits(struct json_stream *stream,
                                         const yajl_callbacks *callbacks, void *context)
{
    switch (setjmp(stream->on_overrun)) {
    case NO_OVERRUN:
        break;
    case TOO_LONG:
        return refuse_overrun(stream, TOO_LONG);
    case TOO_DEEP:
        return refuse_overrun(stream, TOO_DEEP);
    default:
        return refuse_overrun(stream, NO_MEMORY);
    }
    stream->context = context;
    start_parser(stream, "", callbacks);
    return feed(stream);
}

enum json_end json_stream_parse(struct json_stream *stream, const yajl_callbacks *callbacks,
                                void *context)
{
    enum json_end end = parse_within_limits(stream, callbacks, context);
    if (stream->parser)
        yajl_free(stream->parser);
    stream->parser = NULL;
    return end;
}
