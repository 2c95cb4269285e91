/* A gzip file that stores its bytes as they are, so that the library needs no zlib. */
#ifndef LW_RENDER_DOCUMENT_GZIP_H
#define LW_RENDER_DOCUMENT_GZIP_H

#include "render/document/buffer.h"

#include <stdint.h>

struct lw_gzip {
    struct lw_buffer out;
    uint32_t crc, size; /* Of the blocks written so far. The size wraps. */
    uint32_t crc_table[256];
    size_t used;
    char block[UINT16_MAX];
};

void lw_gzip_begin(struct lw_gzip *gzip, FILE *stream);
void lw_gzip_write(struct lw_gzip *gzip, const char *bytes, size_t size);

/* As lw_buffer_finish. */
int lw_gzip_finish(struct lw_gzip *gzip);

#endif
