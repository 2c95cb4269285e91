#include "render/document/display.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <limits.h>

enum {
    ZERO_WIDTH_JOINER = 0x200d,
    EMOJI_PRESENTATION = 0xfe0f,
    LONGEST_GLYPH_BYTES = 48, /* Past any emoji sequence. Further marks are escaped. */
    NARROWEST_FOCUSED_WIDTH = 9,
};

static bool is_skin_tone(uint32_t code)
{
    return code >= 0x1f3fb && code <= 0x1f3ff;
}

static bool is_flag_letter(uint32_t code)
{
    return code >= 0x1f1e6 && code <= 0x1f1ff;
}

/* The blocks that emoji sequences are built from. */
static bool is_pictograph(uint32_t code)
{
    return (code >= 0x2190 && code <= 0x2bff) || (code >= 0x1f300 && code <= 0x1faff);
}

static struct lw_glyph escaped(const char *text, size_t size, uint32_t code)
{
    struct lw_glyph glyph = {.size = size};
    char *escape = glyph.escape;
    size_t room = sizeof glyph.escape;
    if (code == '\n' || code == '\r' || code == '\t')
        glyph.width = snprintf(escape, room, "\\%c", code == '\n' ? 'n' : code == '\r' ? 'r' : 't');
    else if (size == 1)
        glyph.width = snprintf(escape, room, "\\x%02x", (unsigned char)*text);
    else if (code <= 0xffff)
        glyph.width = snprintf(escape, room, "\\u%04" PRIx32, code);
    else
        glyph.width = snprintf(escape, room, "\\U%08" PRIx32, code);
    return glyph;
}

static bool continues_emoji(uint32_t base, uint32_t previous, uint32_t code)
{
    if (!is_pictograph(base))
        return false;
    return is_skin_tone(code) || (previous == ZERO_WIDTH_JOINER && is_pictograph(code));
}

struct lw_glyph lw_glyph_at(const char *text)
{
    uint32_t base;
    size_t size = lw_utf8_decode(text, &base);
    enum lw_char_class class = lw_char_classify(base);
    if (class == LW_CHAR_CONTROL || class == LW_CHAR_MARK)
        return escaped(text, size, base);

    struct lw_glyph glyph = {.size = size, .width = class == LW_CHAR_WIDE ? 2 : 1};
    uint32_t previous = base;
    while ((unsigned char)text[glyph.size] >= 0x80 && glyph.size < LONGEST_GLYPH_BYTES) {
        uint32_t code;
        size_t next = lw_utf8_decode(text + glyph.size, &code);
        bool ends_flag = glyph.size == size && is_flag_letter(base) && is_flag_letter(code);
        if (ends_flag || code == EMOJI_PRESENTATION || continues_emoji(base, previous, code))
            glyph.width = 2;
        else if (lw_char_classify(code) != LW_CHAR_MARK)
            break;
        glyph.size += next;
        previous = code;
    }
    return glyph;
}

void lw_glyph_write(struct lw_buffer *out, const char *text, const struct lw_glyph *glyph)
{
    if (glyph->escape[0])
        lw_write_text(out, glyph->escape);
    else
        lw_write(out, text, glyph->size);
}

/* Printable ASCII that no mark follows: one byte, and one column. */
static bool is_plain(const char *text)
{
    return text[0] >= ' ' && text[0] <= '~' && (unsigned char)text[1] < 0x80;
}

/* The column at which the glyph that holds byte `offset` starts. */
static int column_of(const char *text, size_t offset)
{
    int column = 0;
    for (size_t at = 0; text[at] && column < INT_MAX / 2;) {
        if (is_plain(text + at) && at < offset) {
            at++;
            column++;
            continue;
        }
        struct lw_glyph glyph = lw_glyph_at(text + at);
        at += glyph.size;
        if (at > offset)
            break;
        column += glyph.width;
    }
    return column;
}

int lw_display_width(const char *text)
{
    return column_of(text, SIZE_MAX);
}

/* The columns that stay: [0, head), [from, to) and [tail, end). */
struct cut {
    int head, from, to, tail;
};

static bool cut_keeps(const struct cut *cut, int first, int end)
{
    return end <= cut->head || first >= cut->tail || (first >= cut->from && end <= cut->to);
}

static struct cut cut_middle(int full_width, int width)
{
    int head = (width - 1) / 2;
    return (struct cut){.head = head, .tail = full_width - (width - 1 - head)};
}

static struct cut cut_around(int full_width, int width, int focus)
{
    int side = (width - 2) / 4;
    int window = width - 2 - 2 * side;
    int from = focus - window / 2;
    if (from <= side + 1)
        return (struct cut){.head = width - 1 - side, .tail = full_width - side};
    if (from + window + 1 >= full_width - side)
        return (struct cut){.head = side, .tail = full_width - (width - 1 - side)};
    return (struct cut){.head = side, .from = from, .to = from + window, .tail = full_width - side};
}

static struct cut choose_cut(const char *text, int width, size_t focus)
{
    int full_width = lw_display_width(text);
    if (full_width <= width)
        return (struct cut){0};
    if (focus == LW_NO_FOCUS || width < NARROWEST_FOCUSED_WIDTH)
        return cut_middle(full_width, width);
    return cut_around(full_width, width, column_of(text, focus));
}

int lw_display_write(struct lw_buffer *out, const char *text, int width, size_t focus)
{
    if (width < 1)
        return 0;
    struct cut cut = choose_cut(text, width, focus);
    int written = 0;
    bool skipping = false;
    for (int column = 0; *text && column < INT_MAX / 2;) {
        struct lw_glyph glyph = lw_glyph_at(text);
        bool kept = cut_keeps(&cut, column, column + glyph.width);
        if (kept) {
            lw_glyph_write(out, text, &glyph);
            written += glyph.width;
        } else if (!skipping) {
            lw_write_text(out, "…");
            written++;
        }
        skipping = !kept;
        column += glyph.width;
        text += glyph.size;
    }
    return written;
}

size_t lw_display_focus(const char *text, const char *rival, int width)
{
    size_t first = 0;
    while (text[first] && text[first] == rival[first])
        first++;
    int full_width = lw_display_width(text);
    if (text[first] == rival[first] || full_width <= width)
        return LW_NO_FOCUS;

    size_t end = strlen(text);
    for (size_t other = strlen(rival); end && other && text[end - 1] == rival[other - 1]; other--)
        end--;
    /* A cut drops a whole glyph that straddles it, so the last column on each side is not sure. */
    struct cut cut = cut_middle(full_width, width);
    bool head_differs = column_of(text, first) + 1 < cut.head;
    bool tail_differs = end > 0 && column_of(text, end - 1) >= cut.tail;
    return head_differs || tail_differs ? LW_NO_FOCUS : first;
}
