#include "cli/writer/paths.h"

#include "cli/memory.h"

#include "base/hash.h"
#include "format/name.h"
#include "format/tally.h"

#define OTHER_NAMES "(other names)"

/* Where a path stands in its thread's list of nodes. */
struct place {
    uint32_t index, next;
    uint32_t newest; /* Of a root: its tree's last path so far. */
};

uint32_t paths_add_root(struct paths *paths, writer_thread thread)
{
    uint32_t at = (uint32_t)paths->count;
    *MEMORY_PUSH(paths->list, paths->count) =
        (struct path){.parent = WRITER_NONE, .root = at, .name = WRITER_NONE, .thread = thread};
    return at;
}

static uint64_t key_of(uint32_t parent, writer_name name, enum lw_node_kind kind)
{
    return (uint64_t)parent << 36 | (uint64_t)kind << 32 | name;
}

uint32_t paths_child(struct paths *paths, struct writer *writer, uint32_t parent, writer_name name,
                     enum lw_node_kind kind, bool is_concurrent)
{
    struct lw_index *index = &paths->by_parent[is_concurrent];
    uint32_t at = lw_index_get(index, key_of(parent, name, kind));
    if (at != WRITER_NONE)
        return at;
    if (paths->count >= MOST_PATHS) {
        paths->merged_calls++;
        name = writer_add_name(writer, OTHER_NAMES, strlen(OTHER_NAMES));
    }
    at = memory_place(index, key_of(parent, name, kind), paths->count);
    if (at < paths->count)
        return at;
    struct path *path = MEMORY_PUSH(paths->list, paths->count);
    const struct path *above = &paths->list[parent];
    *path = (struct path){.parent = parent,
                          .root = above->root,
                          .name = name,
                          .kind = kind,
                          .depth = above->depth + 1,
                          .thread = above->thread,
                          .is_concurrent = is_concurrent};
    return at;
}

void path_add(struct path *path, int64_t start, uint64_t value, bool is_unended)
{
    struct lw_tally *stored = &path->tally.stored;
    if (!stored->sequence && !stored->unended)
        path->first_start = start;
    if (is_unended) {
        stored->unended++;
        stored->unended_ticks += value;
    } else {
        path->latest_start = start;
        tally_add(&path->tally, value, lw_kind_is_real(path->kind));
    }
}

static double time_of(const struct path *path)
{
    return lw_tally_integer_sum(&path->tally.stored) + (double)path->tally.stored.unended_ticks;
}

/* Calls that ran at the same time can take longer than the scope around them did. They then stand
 * at the top, so that its total stays true. */
static void detach_what_does_not_fit(struct paths *paths)
{
    double *inside = memory_zeroed(paths->count, sizeof *inside);
    for (size_t i = 0; i < paths->count; i++)
        if (paths->list[i].kind == LW_NODE_BLOCK)
            inside[paths->list[i].parent] += time_of(&paths->list[i]);
    for (size_t i = 0; i < paths->count; i++) {
        struct path *path = &paths->list[i];
        if (path->is_concurrent && inside[path->parent] > time_of(&paths->list[path->parent]))
            path->parent = path->root;
    }
    free(inside);
}

static const char *name_of(const struct writer *writer, const struct path *path)
{
    return path->name == WRITER_NONE ? "" : writer_name_text(writer, path->name);
}

/* Nodes link forwards, so each one's place must be known before any is written. */
static struct place *lay_out(struct paths *paths, const struct writer *writer, lw_ref first)
{
    struct place *places = memory_zeroed(paths->count, sizeof *places);
    for (uint32_t i = 0; i < paths->count; i++) {
        struct path *path = &paths->list[i];
        path->node = first;
        first += (lw_ref)((sizeof(struct lw_node) + lw_name_kept_length(name_of(writer, path))) /
                          LW_REF_UNIT) +
                 1;
        if (path->root != i) {
            struct place *before = &places[places[path->root].newest];
            places[i].index = before->index + 1;
            before->next = i;
        }
        places[path->root].newest = i;
    }
    return places;
}

static void write_node(const struct paths *paths, const struct place *places, uint32_t at,
                       const char *name, struct writer_file *file)
{
    const struct path *path = &paths->list[at];
    size_t length = lw_name_kept_length(name);
    struct lw_node node = {.key = lw_key(lw_hash_text(name), path->kind),
                           .valid = 1,
                           .first_call = (uint64_t)path->first_start,
                           .start = (uint64_t)path->latest_start,
                           .tally = path->tally.stored,
                           .next = places[at].next ? paths->list[places[at].next].node : 0,
                           .index = places[at].index,
                           .parent_index = path->root == at ? 0 : places[path->parent].index,
                           .name_length = (uint16_t)length,
                           .kind = (uint8_t)path->kind,
                           .name_cut = name[length] != '\0',
                           .self_blurred = path->is_blurred};
    file_append(file, &node, sizeof node);
    file_append(file, name, length);
    file_append(file, "", 1);
    file_align(file, LW_REF_UNIT);
}

static void write_thread(const struct path *root, const struct writer_track *track,
                         struct writer_file *file)
{
    struct lw_thread thread = {.next = file->header.threads,
                               .state = LW_THREAD_EXITED,
                               .id = track->id,
                               .members = 1,
                               .root = root->node};
    memcpy(thread.name, track->name, sizeof thread.name);
    file->header.threads = file_align(file, LW_REF_UNIT);
    file_append(file, &thread, sizeof thread);
}

void paths_write(struct paths *paths, const struct writer *writer, struct writer_file *file)
{
    detach_what_does_not_fit(paths);
    for (size_t i = 0; i < paths->count; i++)
        tally_write_histogram(&paths->list[i].tally, lw_kind_is_real(paths->list[i].kind), file);
    struct place *places = lay_out(paths, writer, file_align(file, LW_REF_UNIT));
    for (uint32_t i = 0; i < paths->count; i++)
        write_node(paths, places, i, name_of(writer, &paths->list[i]), file);
    free(places);
    for (size_t i = 0; i < paths->count; i++)
        if (paths->list[i].root == i)
            write_thread(&paths->list[i], &writer->threads[paths->list[i].thread].track, file);
}

lw_ref paths_scope_node(const struct paths *paths, uint32_t path)
{
    return path == WRITER_NONE || paths->list[path].root == path ? 0 : paths->list[path].node;
}

void paths_free(struct paths *paths)
{
    free(paths->list);
    lw_index_free(&paths->by_parent[0]);
    lw_index_free(&paths->by_parent[1]);
}
