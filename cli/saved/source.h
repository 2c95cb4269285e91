/* A window onto a file or pipe of text, as UTF-8 without a byte order mark. */
#ifndef LW_CLI_SAVED_SOURCE_H
#define LW_CLI_SAVED_SOURCE_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct saved_source {
    const char *path;
    FILE *file;
    char *bytes; /* Those from `start` to `end` are read and not yet passed. */
    size_t start, end, capacity;
    uint64_t line, column; /* Of `start`, as jansson counts them. */
    uint64_t size;         /* The bytes read so far. */
    bool has_ended, is_too_large;
    int error; /* An errno. */

    bool is_utf16;
    iconv_t converter;
    char raw[BUFSIZ]; /* UTF-16 that is not converted yet. */
    size_t raw_size;
};

/* Takes over `file`. */
void saved_source_open(struct saved_source *source, const char *path, FILE *file);
void saved_source_close(struct saved_source *source);

bool saved_source_starts_with(const struct saved_source *source, const char *prefix);

/* Reads at least as much again as is waiting. False at the end, or after a fault. */
bool saved_source_extend(struct saved_source *source);

void saved_source_pass(struct saved_source *source, size_t count);

/* Passes white space, and gives the byte after it, or EOF. */
int saved_source_peek(struct saved_source *source);

/* CLI_OK, or prints why the text stopped before its end and returns CLI_ERROR. */
int saved_source_check(const struct saved_source *source);

#endif
