/* Numbers as text, the same in every locale. */
#ifndef LW_RENDER_DOCUMENT_NUMBER_H
#define LW_RENDER_DOCUMENT_NUMBER_H

#include "render/document/buffer.h"

#include <stdint.h>

/* A finite magnitude, rounded: the digits d.ddd times ten to the power `exponent`. */
struct lw_decimal {
    char digits[18];
    int exponent;
};

/* `count` is from 1 to 17. The sign is ignored. */
struct lw_decimal lw_decimal_round(double value, int count);

void lw_write_unsigned(struct lw_buffer *out, uint64_t value);
void lw_write_signed(struct lw_buffer *out, int64_t value);

/* These take finite values. The first writes the nearest integer, of any size. The second writes
 * a JSON number that reads back as the same double. */
void lw_write_rounded(struct lw_buffer *out, double value);
void lw_write_real(struct lw_buffer *out, double value);

#endif
