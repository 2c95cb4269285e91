/* Buffered output that remembers its first failure, so that callers check once, at the end. */
#ifndef LW_RENDER_DOCUMENT_BUFFER_H
#define LW_RENDER_DOCUMENT_BUFFER_H

#include <stdio.h>
#include <string.h>

struct lw_buffer {
    FILE *stream;
    int status; /* 0, or the first LAPWING_ERROR code. Later output is discarded. */
    int cause;  /* The errno of a failed write. */
    size_t used;
    char bytes[8192]; /* Small enough for the stack of any thread. */
};

void lw_buffer_init(struct lw_buffer *out, FILE *stream);

/* Records a failure of the caller's own, such as LAPWING_ERROR_MEMORY. */
void lw_buffer_fail(struct lw_buffer *out, int status);

/* Flushes the stream too. Returns the status, and leaves the cause of a failed write in errno. */
int lw_buffer_finish(struct lw_buffer *out);

/* The slow path of lw_write. */
void lw_buffer_spill(struct lw_buffer *out, const char *bytes, size_t size);

static inline void lw_write(struct lw_buffer *out, const char *bytes, size_t size)
{
    if (size > sizeof out->bytes - out->used) {
        lw_buffer_spill(out, bytes, size);
        return;
    }
    memcpy(out->bytes + out->used, bytes, size);
    out->used += size;
}

static inline void lw_write_char(struct lw_buffer *out, char byte)
{
    lw_write(out, &byte, 1);
}

static inline void lw_write_text(struct lw_buffer *out, const char *text)
{
    lw_write(out, text, strlen(text));
}

#endif
