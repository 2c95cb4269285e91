#include "cli/writer/paths.h"

#include "cli/memory.h"

#include "base/hash.h"
#include "format/concurrent.h"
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
    *MEMORY_PUSH(paths->list, paths->count) = (struct path){
        .parent = WRITER_NONE, .root = at, .owner = at, .name = WRITER_NONE, .thread = thread};
    return at;
}

static uint64_t number_of(struct path_key key, bool is_delegated)
{
    uint64_t number = (uint64_t)key.parent << 36 | (uint64_t)key.kind << 32 | key.name;
    return is_delegated ? lw_hash_mix(number) + key.owner : number;
}

uint32_t paths_child(struct paths *paths, struct writer *writer, struct path_key key)
{
    bool is_delegated = key.owner != paths->list[key.parent].owner;
    struct lw_index *index = &paths->by_parent[is_delegated];
    uint32_t at = lw_index_get(index, number_of(key, is_delegated));
    if (at != WRITER_NONE)
        return at;
    if (paths->count >= MOST_PATHS) {
        paths->merged_calls++;
        key.name = writer_add_name(writer, OTHER_NAMES, strlen(OTHER_NAMES));
    }
    at = memory_place(index, number_of(key, is_delegated), paths->count);
    if (at < paths->count)
        return at;
    struct path *path = MEMORY_PUSH(paths->list, paths->count);
    const struct path *above = &paths->list[key.parent];
    *path = (struct path){.parent = key.parent,
                          .root = above->root,
                          .owner = key.owner,
                          .name = key.name,
                          .kind = key.kind,
                          .depth = above->depth + 1,
                          .is_concurrent = is_delegated,
                          .waited_until = INT64_MIN};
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

static const char *name_of(const struct writer *writer, const struct path *path)
{
    return path->name == WRITER_NONE ? "" : writer_name_text(writer, path->name);
}

static bool is_under_own_thread(const struct paths *paths, const struct path *path)
{
    return path->parent != WRITER_NONE && paths->list[path->parent].owner == path->owner;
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
        if (path->owner != i) {
            struct place *before = &places[places[path->owner].newest];
            places[i].index = before->index + 1;
            before->next = i;
        }
        places[path->owner].newest = i;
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
                           .parent_index =
                               is_under_own_thread(paths, path) ? places[path->parent].index : 0,
                           .name_length = (uint16_t)length,
                           .kind = (uint8_t)path->kind,
                           .name_cut = name[length] != '\0',
                           .self_blurred = path->is_blurred};
    file_append(file, &node, sizeof node);
    file_append(file, name, length);
    file_append(file, "", 1);
    file_align(file, LW_REF_UNIT);
}

static void write_thread(const struct path *root, const struct writer *writer,
                         struct writer_file *file)
{
    const struct writer_track *track = &writer->threads[root->thread].track;
    struct lw_thread thread = {.next = file->header.threads,
                               .state = LW_THREAD_EXITED,
                               .id = track->id,
                               .members = 1,
                               .root = root->node};
    memcpy(thread.name, track->name, sizeof thread.name);
    file->header.threads = file_align(file, LW_REF_UNIT);
    file_append(file, &thread, sizeof thread);
}

static void write_concurrent(const struct paths *paths, struct writer_file *file)
{
    struct lw_concurrent_entry *entries = NULL;
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const struct path *path = &paths->list[i];
        if (path->is_concurrent)
            *MEMORY_PUSH(entries, count) = (struct lw_concurrent_entry){
                path->node,
                is_under_own_thread(paths, path) ? 0 : paths_scope_node(paths, path->parent)};
    }
    if (count)
        file_add_record(file, LW_RECORD_CONCURRENT, entries, count * sizeof *entries, NULL);
    free(entries);
}

static void write_threads(const struct paths *paths, const struct writer *writer,
                          bool that_delegate, struct writer_file *file)
{
    for (size_t i = 0; i < paths->count; i++)
        if (paths->list[i].root == i && paths->list[i].delegates == that_delegate)
            write_thread(&paths->list[i], writer, file);
}

void paths_write(struct paths *paths, const struct writer *writer, struct writer_file *file)
{
    for (size_t i = 0; i < paths->count; i++)
        tally_write_histogram(&paths->list[i].tally, lw_kind_is_real(paths->list[i].kind), file);
    struct place *places = lay_out(paths, writer, file_align(file, LW_REF_UNIT));
    for (uint32_t i = 0; i < paths->count; i++)
        write_node(paths, places, i, name_of(writer, &paths->list[i]), file);
    free(places);
    write_concurrent(paths, file);
    /* The last to be written is the first in the list. */
    write_threads(paths, writer, false, file);
    write_threads(paths, writer, true, file);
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
