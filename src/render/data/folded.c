/* Folded stacks for flame graphs: "outer;inner 1234", with self time in nanoseconds. */
#include "render/data/exports.h"

#include "base/utf8.h"
#include "render/data/fields.h"
#include "render/document/number.h"
#include "render/document/page.h"

#include <stdlib.h>

static bool is_space(uint32_t code)
{
    return code == ' ' || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
           code == 0x202f || code == 0x205f || code == 0x3000;
}

static bool is_digit(uint32_t code)
{
    return (code >= '0' && code <= '9') || (code >= 0xff10 && code <= 0xff19); /* Full width. */
}

/* Where a last word that is a number starts, or null. flamegraph.pl would take "cycle 3 1234" for
 * the frame "cycle" with two counts to compare. Brackets also stop its sort from putting
 * "cycle 10" between "cycle 1" and that frame's children. */
static const char *find_last_number(const char *name)
{
    const char *number = NULL;
    for (uint32_t code, previous = 0; *name; previous = code) {
        size_t size = lw_utf8_decode(name, &code);
        if (is_digit(code) && is_space(previous))
            number = name;
        else if (!is_digit(code) && code != '.')
            number = NULL;
        name += size;
    }
    return number;
}

static void write_frame(struct lw_buffer *out, const char *name)
{
    const char *number = find_last_number(name);
    struct lw_glyph glyph;
    for (const char *at = lw_page_nonempty(name); *at; at += glyph.size) {
        glyph = lw_glyph_at(at);
        if (at == number)
            lw_write_char(out, '(');
        if (*at == ';') {
            lw_write_text(out, "\\x3b");
            lw_write(out, at + 1, glyph.size - 1);
        } else {
            lw_glyph_write(out, at, &glyph);
        }
    }
    if (number)
        lw_write_char(out, ')');
}

static void write_stack(struct lw_buffer *out, const char *const *names, size_t length, double ns)
{
    if (ns < 0.5)
        return;
    for (size_t i = 0; i < length; i++) {
        write_frame(out, names[i]);
        lw_write_char(out, i + 1 < length ? ';' : ' ');
    }
    lw_write_rounded(out, ns);
    lw_write_char(out, '\n');
}

/* What the filters hide stays in its parent's width. */
static void write_stacks(struct lw_buffer *out, struct lw_scope_tree tree)
{
    const struct lw_outline *outline = tree.outline;
    double *hidden_ns = calloc(outline->row_count + 1, sizeof *hidden_ns); /* By place. */
    if (!hidden_ns) {
        lw_buffer_fail(out, LAPWING_ERROR_MEMORY);
        return;
    }
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope == LW_NO_INDEX && row->parent != LW_NO_INDEX)
            hidden_ns[outline->places[row->parent]] = row->folded_ns;
    }
    const char *names[LW_LONGEST_PATH];
    for (size_t i = 0; i < outline->row_count && out->status == 0; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope != LW_NO_INDEX) {
            double ns =
                tree.costs->paths[row->scope].self_ns + hidden_ns[outline->places[row->scope]];
            write_stack(out, names, lw_path_names(tree.scopes, row->scope, names), ns);
        } else if (row->parent == LW_NO_INDEX) {
            write_stack(out, (const char *[]){"(hidden)"}, 1, row->folded_ns);
        }
    }
    free(hidden_ns);
}

int lw_render_folded(const struct lapwing_profile *profile, const struct lw_render_options *options,
                     FILE *stream)
{
    lapwing_report_options asked = options->asked;
    if (asked.depth == 0 || asked.depth > LW_LONGEST_PATH)
        asked.depth = LW_LONGEST_PATH;
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct lw_view view;
    if (lw_view_compute(profile, &asked, false, &view))
        write_stacks(&out, lw_view_tree(&view, profile, &asked));
    else
        lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    lw_view_free(&view);
    return lw_buffer_finish(&out);
}
