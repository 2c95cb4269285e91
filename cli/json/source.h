/* A file or pipe of text, plain or gzipped, as UTF-8. Internal to cli/json. */
#ifndef LW_CLI_JSON_SOURCE_H
#define LW_CLI_JSON_SOURCE_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

struct json_source {
    const char *path;
    gzFile file;
    bool has_ended, is_cut;
    bool has_failed; /* The cause is printed. */

    bool is_utf16;
    iconv_t converter;
    char raw[8192]; /* UTF-16 that is not converted yet. */
    size_t raw_size;
};

/* Close it even if it has failed. */
void json_source_open(struct json_source *source, const char *path);
void json_source_close(struct json_source *source);

/* Fills all but at most 16 KiB of `room`, unless the text ends. Returns the count. */
size_t json_source_read(struct json_source *source, char *into, size_t room);

/* Damage to a gzip may show only in the checksum at its end. This reads up to `most` bytes more in
 * search of that. */
void json_source_verify(struct json_source *source, uint64_t most);

/* Prints that an errno keeps the text from being read, and ends it. */
void json_source_fail(struct json_source *source, int error);

#endif
