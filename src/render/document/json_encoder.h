/* A streaming JSON encoder. It places the commas; the caller balances the brackets. */
#ifndef LW_RENDER_DOCUMENT_JSON_ENCODER_H
#define LW_RENDER_DOCUMENT_JSON_ENCODER_H

#include "render/document/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct lw_json {
    struct lw_buffer *out;
    int broken_depth; /* Containers nested up to this deep put each member on a line. */
    int depth;
    bool has_member; /* The innermost container has one already. */
    bool after_key;
};

/* `bracket` is one of {}[]. */
void lw_json_open(struct lw_json *json, char bracket);
void lw_json_close(struct lw_json *json, char bracket);

/* Writes what goes before a member, for a caller that writes the member itself. */
void lw_json_begin_member(struct lw_json *json);

/* The key must need no escaping. Inline, so that a literal is copied without a call. */
static inline void lw_json_key(struct lw_json *json, const char *key)
{
    lw_json_begin_member(json);
    lw_write_char(json->out, '"');
    lw_write_text(json->out, key);
    lw_write_text(json->out, "\":");
    if (json->depth <= json->broken_depth)
        lw_write_char(json->out, ' ');
    json->after_key = true;
}

/* Any bytes give strict UTF-8 that is safe to print: each invalid byte becomes U+FFFD, and controls
 * are escaped. A null pointer gives null. */
void lw_json_string(struct lw_json *json, const char *text);

void lw_json_null(struct lw_json *json);
void lw_json_bool(struct lw_json *json, bool value);
void lw_json_unsigned(struct lw_json *json, uint64_t value);
void lw_json_signed(struct lw_json *json, int64_t value);

/* A value that is not finite gives null. */
void lw_json_rounded(struct lw_json *json, double value);
void lw_json_real(struct lw_json *json, double value);

#endif
