/* Buffered output that remembers its first failure, so that callers check once, at the end. */
#ifndef LW_RENDER_WRITER_H
#define LW_RENDER_WRITER_H

#include <stdio.h>
#include <string.h>

struct lw_writer {
    FILE *stream;
    int status; /* 0, or the first LAPWING_ERROR code. Later output is discarded. */
    int cause;  /* The errno of a failed write. */
    size_t used;
    char buffer[8192]; /* Small enough for the stack of any thread. */
};

void lw_writer_init(struct lw_writer *writer, FILE *stream);

/* Records a failure of the caller's own, such as LAPWING_ERROR_MEMORY. */
void lw_writer_fail(struct lw_writer *writer, int status);

/* Flushes the stream too. Returns the status, and leaves the cause of a failed write in errno. */
int lw_writer_finish(struct lw_writer *writer);

/* The slow path of lw_write. */
void lw_writer_spill(struct lw_writer *writer, const char *bytes, size_t size);

static inline void lw_write(struct lw_writer *writer, const char *bytes, size_t size)
{
    if (size > sizeof writer->buffer - writer->used) {
        lw_writer_spill(writer, bytes, size);
        return;
    }
    memcpy(writer->buffer + writer->used, bytes, size);
    writer->used += size;
}

static inline void lw_write_char(struct lw_writer *writer, char byte)
{
    lw_write(writer, &byte, 1);
}

static inline void lw_write_text(struct lw_writer *writer, const char *text)
{
    lw_write(writer, text, strlen(text));
}

#endif
