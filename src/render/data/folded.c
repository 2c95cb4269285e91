/* Folded stacks for flame graphs: "outer;inner 1234", with self time in nanoseconds. */
#include "render/data/exports.h"

#include "base/utf8.h"
#include "profile/view/named_stacks.h"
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

/* Sampled stacks repeat many names, and nearly all are like this. */
static bool is_plain(const char *name, size_t *size)
{
    for (*size = 0; name[*size] > ' ' && name[*size] <= '~' && name[*size] != ';';)
        ++*size;
    return *size && !name[*size];
}

static void write_frame(struct lw_buffer *out, const char *name)
{
    size_t size;
    if (is_plain(name, &size)) {
        lw_write(out, name, size);
        return;
    }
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
    /* These two are by a shown path's place, and after those for the hidden outermost scopes. */
    double *self_ns, *sampled_ns;
    size_t hidden;
    struct lw_named_stacks stacks;
    const char **names;
    char blocked[32]; /* The last of those, for a blocked stack. */
};

/* What the filters hide stays in its parent's width. */
static void add_up(struct folding *folding)
{
    const struct lw_outline *outline = folding->tree.outline;
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope != LW_NO_INDEX)
            folding->self_ns[outline->places[row->scope]] +=
                folding->tree.costs->paths[row->scope].self_ns;
        else
            folding->self_ns[row->parent == LW_NO_INDEX ? folding->hidden
                                                        : outline->places[row->parent]] +=
                row->folded_ns;
    }
    for (size_t i = 0; i < folding->stacks.count; i++) {
        const struct lw_named_stack *stack = &folding->stacks.list[i];
        if (stack->scope != LW_NO_INDEX || stack->is_in_hidden_scope)
            folding->sampled_ns[stack->is_in_hidden_scope ? folding->hidden
                                                          : outline->places[stack->scope]] +=
                stack->ns;
    }
}

/* By chance, samples may add up to more than their scope's self time. They then shrink to fit.
 * A much larger excess has another cause, such as a reset, and stays. */
static double fitted(const struct folding *folding, size_t place, double ns)
{
    double share = folding->self_ns[place] / folding->sampled_ns[place];
    return share > 0.5 && share < 1 ? ns * share : ns;
}

static void write_sampled_stack(struct folding *folding, const struct lw_named_stack *stack)
{
    size_t length = 0;
    double ns = stack->ns;
    if (stack->is_in_hidden_scope) {
        folding->names[length++] = HIDDEN;
        ns = fitted(folding, folding->hidden, ns);
    } else if (stack->scope != LW_NO_INDEX) {
        length = lw_path_names(folding->tree.scopes, stack->scope, folding->names);
        ns = fitted(folding, folding->tree.outline->places[stack->scope], ns);
    }
    const struct lw_named_frame *frames = folding->stacks.frames;
    for (uint32_t at = stack->frame; at != LW_NO_INDEX; at = frames[at].caller)
        length += 1 + frames[at].is_guessed;
    size_t i = length;
    for (uint32_t at = stack->frame; at != LW_NO_INDEX; at = frames[at].caller) {
        folding->names[--i] = frames[at].name;
        if (frames[at].is_guessed)
            folding->names[--i] = "[guessed]";
    }
    if (stack->activity != LW_RUNNING) {
        snprintf(folding->blocked, sizeof folding->blocked, "[blocked: %s]",
                 lw_activities[stack->activity]);
        folding->names[length++] = folding->blocked;
    }
    write_stack(folding->out, folding->names, length, ns);
}

/* A sampled stack goes under its scope, and takes its time from that. */
static void write_stacks(struct folding *folding)
{
    struct lw_scope_tree tree = folding->tree;
    const struct lw_outline *outline = tree.outline;
    add_up(folding);
    for (size_t i = 0; i < folding->stacks.count && folding->out->status == 0; i++)
        write_sampled_stack(folding, &folding->stacks.list[i]);
    for (size_t i = 0; i < outline->row_count && folding->out->status == 0; i++) {
        uint32_t scope = outline->rows[i].scope;
        if (scope == LW_NO_INDEX)
            continue;
        uint32_t place = outline->places[scope];
        write_stack(folding->out, folding->names, lw_path_names(tree.scopes, scope, folding->names),
                    folding->self_ns[place] - folding->sampled_ns[place]);
    }
    write_stack(folding->out, (const char *[]){HIDDEN}, 1,
                folding->self_ns[folding->hidden] - folding->sampled_ns[folding->hidden]);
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
        .self_ns = calloc(profile->scope_count + 1, sizeof *folding.self_ns),
        .sampled_ns = calloc(profile->scope_count + 1, sizeof *folding.sampled_ns),
        .hidden = profile->scope_count,
        .names = (const char **)calloc(LW_LONGEST_PATH + 2 * LW_DEEPEST_STACK + 1,
                                       sizeof *folding.names)};
    /* Stacks lie under paths of the call tree, which the sums do not have. */
    if (lw_view_compute(profile, &asked, false, &view) && folding.self_ns && folding.sampled_ns &&
        folding.names &&
        (asked.view == LAPWING_VIEW_SUMS ||
         lw_named_stacks_merge(profile, &view.outline, &folding.stacks))) {
        folding.tree = lw_view_tree(&view, profile, &asked);
        write_stacks(&folding);
    } else {
        lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    }
    lw_named_stacks_free(&folding.stacks);
    free(folding.self_ns);
    free(folding.sampled_ns);
    free((void *)folding.names);
    lw_view_free(&view);
    return lw_buffer_finish(&out);
}
