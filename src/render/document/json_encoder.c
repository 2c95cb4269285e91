#include "render/document/json_encoder.h"

#include "base/utf8.h"
#include "render/document/number.h"

#include <math.h>

static void break_line(struct lw_json *json)
{
    lw_write_char(json->out, '\n');
    for (int level = 0; level < json->depth; level++)
        lw_write_text(json->out, "  ");
}

static inline void begin_member(struct lw_json *json)
{
    if (json->after_key) {
        json->after_key = false;
        return;
    }
    if (json->has_member)
        lw_write_char(json->out, ',');
    if (json->depth > 0 && json->depth <= json->broken_depth)
        break_line(json);
    json->has_member = true;
}

void lw_json_open(struct lw_json *json, char bracket)
{
    begin_member(json);
    lw_write_char(json->out, bracket);
    json->depth++;
    json->has_member = false;
}

void lw_json_close(struct lw_json *json, char bracket)
{
    json->depth--;
    if (json->has_member && json->depth < json->broken_depth)
        break_line(json);
    lw_write_char(json->out, bracket);
    json->has_member = true;
}

void lw_json_begin_member(struct lw_json *json)
{
    begin_member(json);
}

static bool is_plain_ascii(char byte)
{
    unsigned char code = (unsigned char)byte;
    return code >= 0x20 && code < 0x7f && code != '"' && code != '\\';
}

/* Writes the first character of `text`, and returns its size. */
static size_t write_special(struct lw_buffer *out, const char *text)
{
    uint32_t code;
    size_t size = lw_utf8_decode(text, &code);
    if (code == LW_UTF8_INVALID) {
        lw_write_text(out, "\\ufffd");
    } else if (code == '"' || code == '\\') {
        lw_write_char(out, '\\');
        lw_write_char(out, *text);
    } else if (code <= 0xffff && lw_char_classify(code) == LW_CHAR_CONTROL) {
        lw_write_text(out, "\\u");
        for (int shift = 12; shift >= 0; shift -= 4)
            lw_write_char(out, "0123456789abcdef"[code >> shift & 15]);
    } else {
        lw_write(out, text, size);
    }
    return size;
}

void lw_json_string(struct lw_json *json, const char *text)
{
    if (!text) {
        lw_json_null(json);
        return;
    }
    begin_member(json);
    lw_write_char(json->out, '"');
    while (*text) {
        size_t plain = 0;
        while (is_plain_ascii(text[plain]))
            plain++;
        lw_write(json->out, text, plain);
        text += plain;
        if (*text)
            text += write_special(json->out, text);
    }
    lw_write_char(json->out, '"');
}

void lw_json_null(struct lw_json *json)
{
    begin_member(json);
    lw_write_text(json->out, "null");
}

void lw_json_bool(struct lw_json *json, bool value)
{
    begin_member(json);
    lw_write_text(json->out, value ? "true" : "false");
}

void lw_json_unsigned(struct lw_json *json, uint64_t value)
{
    begin_member(json);
    lw_write_unsigned(json->out, value);
}

void lw_json_signed(struct lw_json *json, int64_t value)
{
    begin_member(json);
    lw_write_signed(json->out, value);
}

void lw_json_rounded(struct lw_json *json, double value)
{
    begin_member(json);
    if (isfinite(value))
        lw_write_rounded(json->out, value);
    else
        lw_write_text(json->out, "null");
}

void lw_json_real(struct lw_json *json, double value)
{
    begin_member(json);
    if (isfinite(value))
        lw_write_real(json->out, value);
    else
        lw_write_text(json->out, "null");
}
