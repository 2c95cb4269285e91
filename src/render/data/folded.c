/* Folded stacks for flame graphs: "outer;inner 1234", with self time in nanoseconds. */
#include "render/data/exports.h"

#include "base/utf8.h"
#include "render/data/fields.h"
#include "render/document/number.h"
#include "render/document/page.h"

#include <stdlib.h>

#define HIDDEN "(hidden)"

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

struct folding {
    struct lw_buffer *out;
    struct lw_scope_tree tree;
    double *added_ns; /* To the self time of each shown path, by place. */
    double hidden_ns; /* Of the hidden outermost scopes. */
    const char **names;
};

/* A sampled stack goes under its scope, or what stands in for that, and takes its time from it. */
static void write_sampled_stack(struct folding *folding, const struct lw_stacks *stacks,
                                const struct lw_stack *stack)
{
    struct lw_scope_tree tree = folding->tree;
    const struct lw_frame *frames = stacks->frames;
    double ns = stack->ns;
    uint32_t scope = stack->scope, at = stack->frame;
    while (scope != LW_NO_INDEX && tree.outline->places[scope] == LW_NO_INDEX)
        scope = tree.scopes[scope].parent;
    size_t length = 0;
    if (scope != LW_NO_INDEX) {
        length = lw_path_names(tree.scopes, scope, folding->names);
        folding->added_ns[tree.outline->places[scope]] -= ns;
    } else if (stack->scope != LW_NO_INDEX) {
        folding->names[length++] = HIDDEN;
        folding->hidden_ns -= ns;
    }
    for (uint32_t frame = at; frame != LW_NO_INDEX; frame = frames[frame].caller)
        length++;
    for (size_t i = length; at != LW_NO_INDEX; at = frames[at].caller)
        folding->names[--i] = stacks->functions[frames[at].function].name;
    write_stack(folding->out, folding->names, length, ns);
}

/* What the filters hide stays in its parent's width. */
static void write_stacks(struct folding *folding, const struct lw_stacks *stacks, size_t count)
{
    struct lw_scope_tree tree = folding->tree;
    const struct lw_outline *outline = tree.outline;
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope == LW_NO_INDEX && row->parent == LW_NO_INDEX)
            folding->hidden_ns = row->folded_ns;
        else if (row->scope == LW_NO_INDEX)
            folding->added_ns[outline->places[row->parent]] = row->folded_ns;
    }
    for (uint32_t i = 0; i < count && folding->out->status == 0; i++)
        write_sampled_stack(folding, stacks, &stacks->list[i]);
    for (size_t i = 0; i < outline->row_count && folding->out->status == 0; i++) {
        uint32_t scope = outline->rows[i].scope;
        if (scope != LW_NO_INDEX)
            write_stack(
                folding->out, folding->names, lw_path_names(tree.scopes, scope, folding->names),
                tree.costs->paths[scope].self_ns + folding->added_ns[outline->places[scope]]);
    }
    write_stack(folding->out, (const char *[]){HIDDEN}, 1, folding->hidden_ns);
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
    struct folding folding = {
        .out = &out,
        .added_ns = calloc(profile->scope_count + 1, sizeof *folding.added_ns),
        .names = (const char **)calloc(LW_LONGEST_PATH + LW_DEEPEST_STACK, sizeof *folding.names)};
    if (lw_view_compute(profile, &asked, false, &view) && folding.added_ns && folding.names) {
        folding.tree = lw_view_tree(&view, profile, &asked);
        /* Frames name paths of the call tree, which the sums do not have. */
        write_stacks(&folding, &profile->stacks,
                     asked.view == LAPWING_VIEW_SUMS ? 0 : profile->stacks.count);
    } else {
        lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    }
    free(folding.added_ns);
    free((void *)folding.names);
    lw_view_free(&view);
    return lw_buffer_finish(&out);
}
