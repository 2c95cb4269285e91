#include "render/document/gzip.h"

#include <stdbool.h>

#define CRC_POLYNOMIAL 0xedb88320U

static void write_little_endian(struct lw_buffer *out, uint32_t value, int size)
{
    for (int i = 0; i < size; i++)
        lw_write_char(out, (char)(value >> 8 * i));
}

void lw_gzip_begin(struct lw_gzip *gzip, FILE *stream)
{
    static const char header[] = "\x1f\x8b\x08\0\0\0\0\0\0\xff"; /* No name, date or system. */
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
        gzip->crc_table[byte] = crc;
    }
    gzip->crc = UINT32_MAX;
    gzip->size = 0;
    gzip->used = 0;
    lw_buffer_init(&gzip->out, stream);
    lw_write(&gzip->out, header, sizeof header - 1);
}

static void write_block(struct lw_gzip *gzip, bool is_last)
{
    uint32_t size = (uint32_t)gzip->used;
    for (uint32_t i = 0; i < size; i++)
        gzip->crc = gzip->crc >> 8 ^ gzip->crc_table[(uint8_t)gzip->crc ^ (uint8_t)gzip->block[i]];
    write_little_endian(&gzip->out, is_last, 1);
    write_little_endian(&gzip->out, size, 2);
    write_little_endian(&gzip->out, ~size, 2);
    lw_write(&gzip->out, gzip->block, size);
    gzip->size += size;
    gzip->used = 0;
}

void lw_gzip_write(struct lw_gzip *gzip, const char *bytes, size_t size)
{
    while (size > 0) {
        if (gzip->used == sizeof gzip->block)
            write_block(gzip, false);
        size_t room = sizeof gzip->block - gzip->used, part = size < room ? size : room;
        memcpy(gzip->block + gzip->used, bytes, part);
        gzip->used += part;
        bytes += part;
        size -= part;
    }
}

int lw_gzip_finish(struct lw_gzip *gzip)
{
    write_block(gzip, true);
    write_little_endian(&gzip->out, ~gzip->crc, 4);
    write_little_endian(&gzip->out, gzip->size, 4);
    return lw_buffer_finish(&gzip->out);
}
