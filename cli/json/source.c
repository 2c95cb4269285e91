#include "cli/json/source.h"

#include "cli/cli.h"

#include <errno.h>
#include <string.h>

enum {
    ZLIB_BUFFER_BYTES = 16 << 10 /* Well under a read, which zlib then does not copy. */
};

void json_source_fail(struct json_source *source, int error)
{
    cli_fail("%s cannot be read (%s)", source->path, strerror(error));
    source->has_failed = source->has_ended = true;
}

static size_t read_bytes(struct json_source *source, char *into, size_t room)
{
    size_t count = gzfread(into, 1, room, source->file);
    int error = errno, status;
    gzerror(source->file, &status);
    source->has_ended = count < room;
    source->is_cut = status == Z_BUF_ERROR;
    if (status == Z_ERRNO || status == Z_MEM_ERROR) {
        json_source_fail(source, status == Z_ERRNO ? error : ENOMEM);
    } else if (status != Z_OK && !source->is_cut) {
        cli_fail("%s is a damaged gzip file: copy or save it again", source->path);
        source->has_failed = source->has_ended = true;
    }
    return count;
}

/* What does not convert ends the text, which then reads as a cut file. */
static size_t read_utf16(struct json_source *source, char *into, size_t room)
{
    char *out = into;
    while (!source->has_ended && room >= 2 * sizeof source->raw) {
        char *in = source->raw;
        source->raw_size +=
            read_bytes(source, in + source->raw_size, sizeof source->raw - source->raw_size);
        if (iconv(source->converter, &in, &source->raw_size, &out, &room) == SIZE_MAX &&
            errno != EINVAL)
            source->has_ended = true;
        memmove(source->raw, in, source->raw_size);
    }
    return (size_t)(out - into);
}

size_t json_source_read(struct json_source *source, char *into, size_t room)
{
    return source->is_utf16 ? read_utf16(source, into, room) : read_bytes(source, into, room);
}

void json_source_verify(struct json_source *source, uint64_t most)
{
    for (uint64_t count = 0; count < most && !source->has_ended && !gzdirect(source->file);)
        count += read_bytes(source, source->raw, sizeof source->raw);
}

/* Windows PowerShell's > saves UTF-16. */
static void find_encoding(struct json_source *source)
{
    unsigned char first;
    if (!read_bytes(source, (char *)&first, 1) || source->has_failed)
        return;
    gzungetc(first, source->file);
    if (first != 0xff && first != 0xfe)
        return;
    source->converter = iconv_open("UTF-8", "UTF-16");
    source->is_utf16 = (intptr_t)source->converter != -1;
    if (!source->is_utf16)
        json_source_fail(source, errno);
}

void json_source_open(struct json_source *source, const char *path)
{
    *source = (struct json_source){.path = path, .file = gzopen(path, "rbe")};
    if (!source->file) {
        json_source_fail(source, errno);
        return;
    }
    gzbuffer(source->file, ZLIB_BUFFER_BYTES);
    find_encoding(source);
}

void json_source_close(struct json_source *source)
{
    if (source->is_utf16)
        iconv_close(source->converter);
    gzclose(source->file);
}
