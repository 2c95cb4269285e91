/* Reads the report into a tree. That takes several times the memory of the text, so the lists that
 * grow with the paths are read a row at a time, and left out of it. */
#include "cli/cli.h"
#include "cli/saved/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    MOST_GIB = 2,
    MOST_KEPT_MIB = 128
};

#define MOST_BYTES ((uint64_t)MOST_GIB << 30)

struct parser {
    struct json_stream *stream;
    struct saved_reader *reader;
    uint64_t last_offset; /* At which the text reaches one of the two limits. */
};

static void allow(struct parser *parser, uint64_t bytes)
{
    bytes += parser->last_offset;
    parser->last_offset = bytes < MOST_BYTES ? bytes : MOST_BYTES;
    json_stream_stop_after(parser->stream, parser->last_offset);
}

static bool take_row(void *context, const char *key, const struct json_value *row, uint64_t bytes)
{
    struct parser *parser = context;
    const struct saved_list *list = saved_long_list(key);
    if (!list)
        return false;
    saved_read_row(parser->reader, list, row);
    allow(parser, bytes);
    return true;
}

static int refuse_size(const char *path)
{
    return cli_fail("%s is too large: the limit is %d GiB of JSON. Give the recording instead",
                    path, MOST_GIB);
}

int saved_parse(struct json_stream *stream, struct saved_reader *reader, struct json_value *report)
{
    const char *path = json_stream_path(stream);
    struct stat facts;
    if (stat(path, &facts) == 0 && (uint64_t)facts.st_size > MOST_BYTES)
        return refuse_size(path);
    struct parser parser = {stream, reader, 0};
    allow(&parser, MOST_KEPT_MIB << 20);
    enum json_end end = json_tree_read(stream, take_row, &parser, report);
    if (end == JSON_CUT)
        return cli_fail("%s is cut short, at line %" PRIu64 ": save the report again", path,
                        json_stream_line(stream));
    if (end == JSON_STOPPED && parser.last_offset == MOST_BYTES)
        return refuse_size(path);
    if (end == JSON_STOPPED)
        return cli_fail("%s is too large: the limit is %d MiB of JSON besides the scopes and "
                        "stats. Give the recording instead",
                        path, MOST_KEPT_MIB);
    return end == JSON_WHOLE ? CLI_OK : CLI_ERROR;
}
