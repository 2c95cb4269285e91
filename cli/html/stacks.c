/* The sampled stacks as lists of numbers, which web/stacks/data.js describes. */
#include "cli/html/data.h"
#include "cli/html/stack_tree.h"

#include "base/array.h"
#include "base/index.h"
#include "render/data/json_object.h"

#include <stdlib.h>

static void put_index(struct lw_json *json, uint32_t index)
{
    lw_json_signed(json, index == LW_NO_INDEX ? -1 : (int64_t)index);
}

/* Paths repeat, so each is written once. */
struct paths {
    struct lw_index index;
    const char **list;
    size_t count;
};

static void put_path(struct lw_json *json, struct paths *paths, const char *path)
{
    uint32_t at = lw_index_get_or_put(&paths->index, (uintptr_t)path, paths->count);
    if (at == LW_NO_INDEX || (at == paths->count && !LW_PUSH(paths->list, paths->count)))
        lw_buffer_fail(json->out, LAPWING_ERROR_MEMORY);
    else if (at < paths->count)
        paths->list[at] = path;
    put_index(json, at);
}

static void put_names(struct lw_json *json, const struct lapwing_profile *profile,
                      const struct stack_tree *tree, struct paths *paths)
{
    size_t functions = profile->stacks.function_count;
    lw_json_open(json, '[');
    for (size_t i = 0; i < tree->name_count; i++) {
        if (tree->names[i].place == LW_NO_INDEX)
            continue;
        const struct lw_function *function = i < functions ? &profile->stacks.functions[i] : NULL;
        lw_json_open(json, '[');
        lw_json_string(json, function ? function->name : profile->scopes[i - functions].name);
        lw_json_string(json, function ? lw_function_kinds[function->kind] : "scope");
        put_path(json, paths, function ? function->module : "");
        put_path(json, paths, function ? function->file : "");
        lw_json_unsigned(json, function ? function->line : 0);
        lw_json_unsigned(json, tree->names[i].is_partial);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
}

static void put_sites(struct lw_json *json, const struct stack_tree *tree, struct paths *paths)
{
    static const struct lw_frame of_scope = {.file = ""};
    lw_json_open(json, '[');
    for (size_t i = 0; i < tree->site_count; i++) {
        const struct stack_site *site = &tree->sites[i];
        const struct lw_frame *frame = site->frame ? site->frame : &of_scope;
        if (site->place == LW_NO_INDEX)
            continue;
        lw_json_open(json, '[');
        put_index(json, tree->names[site->name].place);
        put_path(json, paths, frame->file);
        lw_json_unsigned(json, frame->line);
        lw_json_unsigned(json, frame->is_inlined);
        lw_json_unsigned(json, frame->is_guessed);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
}

static void put_nodes(struct lw_json *json, const struct stack_tree *tree)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct stack_node *node = &tree->nodes[i];
        if (node->place == LW_NO_INDEX)
            continue;
        put_index(json,
                  node->parent == LW_NO_INDEX ? LW_NO_INDEX : tree->nodes[node->parent].place);
        put_index(json, tree->sites[node->site].place);
    }
    lw_json_close(json, ']');
}

static void put_rows(struct lw_json *json, const struct stack_tree *tree)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < tree->row_count; i++) {
        const struct stack_row *row = &tree->rows[i];
        put_index(json, row->node);
        lw_json_unsigned(json, row->has_gap);
        put_index(json, row->leaf);
        put_index(json, row->thread);
        lw_json_unsigned(json, row->activity);
        lw_json_unsigned(json, row->is_idle);
        lw_json_unsigned(json, row->samples);
        lw_json_rounded(json, row->ns);
    }
    lw_json_close(json, ']');
}

static void put_threads(struct lw_json *json, const struct lw_stacks *stacks,
                        const uint32_t *places)
{
    lw_json_open(json, '[');
    for (size_t i = 0; i < stacks->thread_count; i++) {
        const struct lw_sampled_thread *thread = &stacks->threads[i];
        if (places[i] == LW_NO_INDEX)
            continue;
        struct object object;
        begin_object(&object, json);
        lw_json_string(member(&object, "name"), thread->name);
        lw_json_string(member(&object, "program"), thread->program);
        lw_json_signed(member(&object, "id"), thread->id);
        put_if(&object, "rank", thread->rank >= 0, thread->rank);
        lw_json_unsigned(member(&object, "members"), thread->members);
        end_object(&object);
    }
    lw_json_close(json, ']');
}

static void put_tree(struct lw_json *json, const struct lapwing_profile *profile,
                     const struct stack_tree *tree)
{
    struct paths paths = {0};
    struct object top;
    begin_object(&top, json);
    lw_json_rounded(member(&top, "unexplained_ns"), profile->stacks.all.unexplained_ns);
    lw_json_open(member(&top, "activities"), '[');
    for (enum lw_activity activity = LW_RUNNING; activity < LW_ACTIVITIES; activity++)
        lw_json_string(json, lw_activities[activity]);
    lw_json_close(json, ']');
    put_threads(member(&top, "threads"), &profile->stacks, tree->thread_places);
    put_names(member(&top, "names"), profile, tree, &paths);
    put_sites(member(&top, "sites"), tree, &paths);
    put_nodes(member(&top, "nodes"), tree);
    put_rows(member(&top, "rows"), tree);
    lw_json_open(member(&top, "paths"), '[');
    for (size_t i = 0; i < paths.count; i++)
        lw_json_string(json, paths.list[i]);
    lw_json_close(json, ']');
    end_object(&top);
    lw_index_free(&paths.index);
    free((void *)paths.list);
}

int cli_html_write_stacks(FILE *stream, const void *profile)
{
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct stack_tree tree;
    if (stack_tree_build(profile, &tree))
        put_tree(&(struct lw_json){.out = &out}, profile, &tree);
    else
        lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    stack_tree_free(&tree);
    return lw_buffer_finish(&out);
}
