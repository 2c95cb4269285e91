/* One file of a recording, written from its start to its end. */
#ifndef LW_CLI_WRITER_FILE_H
#define LW_CLI_WRITER_FILE_H

#include "format/layout.h"

#include <stdbool.h>
#include <stdio.h>

struct writer_file {
    FILE *stream;
    int error;               /* The first errno. After that, nothing is written. */
    struct lw_header header; /* It is written last, and its `size` is the bytes so far. */
    lw_ref newest_record, after_newest_record;
};

/* Fill in the header's pid and file id first. */
void file_create(struct writer_file *file, const char *folder);

/* Returns 0 or an errno. */
int file_close(struct writer_file *file);

/* Moves on to a multiple of `alignment`, which is at most 64, and gives that place. */
lw_ref file_align(struct writer_file *file, size_t alignment);

void file_append(struct writer_file *file, const void *bytes, size_t count);

/* The payload is `head`, and then `text` with its NUL unless that is null. */
void file_add_record(struct writer_file *file, enum lw_record_type type, const void *head,
                     size_t head_bytes, const char *text);

lw_ref file_add_label(struct writer_file *file, const char *name, enum lw_node_kind kind,
                      uint32_t depth);

#endif
