#include "profile/read/lineage.h"

#include "base/array.h"
#include "base/hash.h"
#include "format/command.h"
#include "format/tally.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 64 /* Pids that were used again can form a ring. */
};

/* A file, or a process that a launcher saw. The second links a worker to its program through a
 * shell or a fork server, which have no file. */
struct lw_relative {
    uint64_t place, parent_place; /* A host and a pid. */
    uint64_t process_key, file_id, family_key;
    int64_t rank;
    uint32_t job_launcher;
    int64_t started_ns, seen_ns; /* On the wall clock. It lived at least from one to the other. */
    bool has_exited, has_scopes;
    bool is_eldest, has_siblings; /* Among those of its family that have scopes. */
};

static uint64_t place_of(const struct lw_header *header, int64_t pid)
{
    return lw_hash_bytes(header->host, strnlen(header->host, sizeof header->host), 0) +
           (uint64_t)pid;
}

static void add(struct lw_lineage *lineage, struct lw_relative relative)
{
    struct lw_relative *added = LW_PUSH(lineage->relatives, lineage->count);
    lineage->out_of_memory |= !added;
    if (added)
        *added = relative;
}

static void add_member(struct lw_lineage *lineage, const struct lw_header *header,
                       const struct lw_command_member *member)
{
    if (LW_ACQUIRE(member->order))
        add(lineage,
            (struct lw_relative){.place = place_of(header, LW_LOAD(member->pid)),
                                 .parent_place = place_of(header, LW_LOAD(member->parent_pid)),
                                 .process_key = LW_LOAD(member->process_key),
                                 .started_ns = LW_LOAD(member->born_wall_ns),
                                 .seen_ns = LW_LOAD(member->seen_wall_ns)});
}

static void add_members(struct lw_lineage *lineage, struct lw_file *file)
{
    const struct lw_record *record;
    lw_ref ref = LW_ACQUIRE(file->header->records);
    for (size_t left = lw_file_list_length(file, ref);
         left && (record = lw_file_peek(file, ref, sizeof *record));
         left--, ref = LW_ACQUIRE(record->next)) {
        if (record->type != LW_RECORD_COMMAND ||
            !lw_file_visit(file, ref, sizeof *record + sizeof(struct lw_command_record)))
            continue;
        const struct lw_command_record *command = (const void *)(record + 1);
        for (size_t i = 0; i < LW_LISTED_MEMBERS; i++)
            add_member(lineage, file->header, &command->members[i]);
    }
}

static bool thread_has_scopes(struct lw_file *file, const struct lw_thread *thread)
{
    const struct lw_node *node = lw_file_visit(file, thread->root, sizeof *node);
    while (node && !lw_kind_is_scope(node->kind))
        node = lw_file_visit(file, LW_ACQUIRE(node->next), sizeof *node);
    return node;
}

static bool has_scopes(struct lw_file *file)
{
    const struct lw_thread *thread;
    lw_ref ref = LW_ACQUIRE(file->header->threads);
    for (size_t left = lw_file_list_length(file, ref);
         left && (thread = lw_file_visit(file, ref, sizeof *thread)); left--, ref = thread->next)
        if (LW_ACQUIRE(thread->state) != LW_THREAD_FREE && thread_has_scopes(file, thread))
            return true;
    return file->shared && LW_LOAD(file->shared->earlier);
}

void lw_lineage_add(struct lw_lineage *lineage, struct lw_file *file)
{
    const struct lw_header *header = file->header;
    if (header->role == LW_ROLE_LAUNCHER)
        add_members(lineage, file);
    else if (!(header->required_features & LW_FEATURE_WRITTEN)) /* A trace gives no parents. */
        add(lineage,
            (struct lw_relative){.place = place_of(header, LW_LOAD(header->pid)),
                                 .parent_place = place_of(header, LW_LOAD(header->parent_pid)),
                                 .process_key = LW_LOAD(header->process_key),
                                 .file_id = header->file_id,
                                 .family_key = header->family_key,
                                 .rank = header->rank,
                                 .job_launcher = header->job_launcher,
                                 .started_ns = header->started.wall_ns,
                                 .seen_ns = file->live ? INT64_MAX : file->latest.wall_ns,
                                 .has_exited = LW_ACQUIRE(header->exited),
                                 .has_scopes = has_scopes(file),
                                 .has_siblings = file->shared && LW_LOAD(file->shared->earlier)});
}

/* The relatives are by place, then by start. */
struct search {
    struct lw_relative *relatives;
    size_t count;
    struct lw_index sighted, scoped; /* By process: a launcher's view, and its first with scopes. */
    struct lw_index eldest;          /* By family, among those with scopes. */
};

static int compare_relatives(const void *left, const void *right)
{
    const struct lw_relative *a = left, *b = right;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

static int compare_starts(const void *left, const void *right)
{
    const struct lw_relative *a = left, *b = right;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

static struct lw_relative *find(const struct search *search, const struct lw_index *index,
                                uint64_t key)
{
    uint32_t at = lw_index_get(index, key);
    return at < search->count ? &search->relatives[at] : NULL;
}

/* Whoever had the parent's pid when the child started, or else the next that is known to. */
static const struct lw_relative *find_parent(const struct search *search,
                                             const struct lw_relative *child)
{
    const struct lw_relative wanted = {.place = child->parent_place,
                                       .started_ns = child->started_ns};
    size_t next = 0;
    for (size_t end = search->count; next < end;) {
        size_t middle = next + (end - next) / 2;
        if (compare_relatives(&search->relatives[middle], &wanted) <= 0)
            next = middle + 1;
        else
            end = middle;
    }
    const struct lw_relative *before = next ? &search->relatives[next - 1] : NULL;
    if (before && before->place == wanted.place &&
        !(before->has_exited && before->seen_ns < child->started_ns))
        return before;
    bool has_next = next < search->count && search->relatives[next].place == wanted.place;
    return has_next ? &search->relatives[next] : NULL;
}

/* A shell may exec its last command, which then has the pid of the earlier commands' parent. */
static bool could_have_started(const struct search *search, const struct lw_relative *elder,
                               const struct lw_relative *child)
{
    const struct lw_relative *sighted = find(search, &search->sighted, child->process_key);
    return (elder->family_key && elder->family_key == child->family_key) ||
           elder->started_ns < child->seen_ns || (sighted && elder->started_ns < sighted->seen_ns);
}

static const struct lw_relative *find_scoped_ancestor(const struct search *search,
                                                      const struct lw_relative *child)
{
    const struct lw_relative *above = child;
    for (int step = 0; step < MOST_STEPS && (above = find_parent(search, above)); step++) {
        const struct lw_relative *elder = find(search, &search->scoped, above->process_key);
        if (elder && elder->process_key != child->process_key &&
            could_have_started(search, elder, child))
            return elder;
    }
    return NULL;
}

/* For a fork whose parent has gone, or has no file. */
static const struct lw_relative *find_founder(const struct search *search,
                                              const struct lw_relative *child)
{
    const struct lw_relative *founder = find(search, &search->eldest, child->family_key);
    for (int step = 0; founder && step < MOST_STEPS; step++) {
        const struct lw_relative *elder = find_scoped_ancestor(search, founder);
        if (!elder || elder->family_key != child->family_key)
            break;
        founder = elder;
    }
    bool is_other = founder && founder->process_key != child->process_key;
    return is_other && !founder->has_siblings ? founder : NULL;
}

static bool is_worker(const struct search *search, const struct lw_relative *child)
{
    const struct lw_relative *elder = find_scoped_ancestor(search, child);
    elder = elder ? elder : find_founder(search, child);
    return elder && (child->rank < 0 ||
                     (child->rank == elder->rank && child->job_launcher == elder->job_launcher));
}

static bool put(struct lw_index *index, uint64_t key, size_t position)
{
    return lw_index_get_or_put(index, key, position) != UINT32_MAX;
}

static bool index_relatives(struct search *search)
{
    qsort(search->relatives, search->count, sizeof *search->relatives, compare_relatives);
    bool whole = true;
    for (size_t i = 0; whole && i < search->count; i++) {
        const struct lw_relative *one = &search->relatives[i];
        if (!one->file_id)
            whole = put(&search->sighted, one->process_key, i);
        else if (one->has_scopes)
            whole = put(&search->scoped, one->process_key, i) &&
                    (!one->is_eldest || put(&search->eldest, one->family_key, i));
    }
    return whole;
}

static bool mark_eldest(struct search *search)
{
    qsort(search->relatives, search->count, sizeof *search->relatives, compare_starts);
    struct lw_index firsts = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < search->count; i++) {
        struct lw_relative *one = &search->relatives[i];
        if (!one->has_scopes || !one->family_key || !(whole = put(&firsts, one->family_key, i)))
            continue;
        struct lw_relative *eldest = find(search, &firsts, one->family_key);
        one->is_eldest = one == eldest;
        eldest->has_siblings |=
            one->process_key != eldest->process_key && one->parent_place == eldest->parent_place;
    }
    lw_index_free(&firsts);
    return whole;
}

bool lw_lineage_finish(struct lw_lineage *lineage, struct lw_index *workers)
{
    struct search search = {.relatives = lineage->relatives, .count = lineage->count};
    bool whole = !lineage->out_of_memory &&
                 (!search.count || (mark_eldest(&search) && index_relatives(&search)));
    for (size_t i = 0; whole && i < search.count; i++)
        if (search.relatives[i].file_id && is_worker(&search, &search.relatives[i]))
            whole = put(workers, search.relatives[i].file_id, 0);
    lw_index_free(&search.sighted);
    lw_index_free(&search.scoped);
    lw_index_free(&search.eldest);
    free(lineage->relatives);
    return whole;
}
