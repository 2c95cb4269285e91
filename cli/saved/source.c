#include "cli/saved/source.h"

#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_GIB = 2,
    LEAST_READ = 8 * BUFSIZ
};

#define MOST_BYTES ((uint64_t)MOST_GIB << 30)

static size_t read_bytes(struct saved_source *source, char *into, size_t room)
{
    size_t count = fread(into, 1, room, source->file);
    source->size += count;
    source->is_too_large |= source->size > MOST_BYTES;
    source->error = ferror(source->file) ? errno : 0;
    source->has_ended = count < room || source->is_too_large;
    return count;
}

/* What does not convert ends the text, which then reads as a cut file. */
static void convert(struct saved_source *source)
{
    char *in = source->raw, *out = source->bytes + source->end;
    size_t room = source->capacity - source->end;
    if (iconv(source->converter, &in, &source->raw_size, &out, &room) == SIZE_MAX &&
        errno != EINVAL)
        source->has_ended = true;
    memmove(source->raw, in, source->raw_size);
    source->end = source->capacity - room;
}

static void fill(struct saved_source *source)
{
    if (!source->is_utf16)
        source->end +=
            read_bytes(source, source->bytes + source->end, source->capacity - source->end);
    while (source->is_utf16 && !source->has_ended &&
           source->capacity - source->end >= 2 * sizeof source->raw) {
        source->raw_size += read_bytes(source, source->raw + source->raw_size,
                                       sizeof source->raw - source->raw_size);
        convert(source);
    }
}

bool saved_source_extend(struct saved_source *source)
{
    size_t waiting = source->end - source->start, capacity = 2 * waiting + LEAST_READ;
    if (source->has_ended)
        return false;
    char *bytes = capacity > source->capacity ? realloc(source->bytes, capacity) : source->bytes;
    if (!bytes) {
        source->error = ENOMEM;
        source->has_ended = true;
        return false;
    }
    source->bytes = memmove(bytes, bytes + source->start, waiting);
    source->capacity = capacity > source->capacity ? capacity : source->capacity;
    source->start = 0;
    source->end = waiting;
    fill(source);
    return source->end > waiting;
}

/* Windows PowerShell's > saves UTF-16. */
static void begin_utf16(struct saved_source *source)
{
    source->converter = iconv_open("UTF-8", "UTF-16");
    source->is_utf16 = (intptr_t)source->converter != -1;
    source->error = source->is_utf16 ? 0 : errno;
    source->has_ended |= !source->is_utf16;
}

void saved_source_open(struct saved_source *source, const char *path, FILE *file)
{
    *source = (struct saved_source){.path = path, .file = file, .line = 1};
    int first = getc(file);
    if (first == 0xff || first == 0xfe)
        begin_utf16(source);
    ungetc(first, file);
    saved_source_extend(source);
    if (saved_source_starts_with(source, "\xef\xbb\xbf"))
        source->start = 3;
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0 && (uint64_t)facts.st_size > MOST_BYTES)
        source->is_too_large = source->has_ended = true;
}

void saved_source_close(struct saved_source *source)
{
    if (source->is_utf16)
        iconv_close(source->converter);
    fclose(source->file);
    free(source->bytes);
}

bool saved_source_starts_with(const struct saved_source *source, const char *prefix)
{
    return source->end - source->start >= strlen(prefix) &&
           memcmp(source->bytes + source->start, prefix, strlen(prefix)) == 0;
}

void saved_source_pass(struct saved_source *source, size_t count)
{
    const char *at = source->bytes + source->start, *end = at + count;
    for (const char *found; (found = memchr(at, '\n', (size_t)(end - at))); at = found + 1) {
        source->line++;
        source->column = 0;
    }
    for (; at < end; at++)
        source->column += (*at & 0xc0) != 0x80;
    source->start += count;
}

int saved_source_peek(struct saved_source *source)
{
    while (source->start < source->end || saved_source_extend(source)) {
        unsigned char byte = (unsigned char)source->bytes[source->start];
        if (byte != ' ' && byte != '\t' && byte != '\r' && byte != '\n')
            return byte;
        saved_source_pass(source, 1);
    }
    return EOF;
}

int saved_source_check(const struct saved_source *source)
{
    if (source->is_too_large)
        return cli_fail("%s is too large: the limit is %d GiB of JSON. Give the recording instead",
                        source->path, MOST_GIB);
    return source->error ? cli_fail("%s cannot be read (%s)", source->path, strerror(source->error))
                         : CLI_OK;
}
