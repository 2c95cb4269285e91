#include "profile/read/stacks.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    PRESENT_ATTEMPTS = 100
};

/* A copy of one list's items. */
struct list {
    char *items;
    size_t count;
};

/* What one of the file's frames became. */
struct placed_frame {
    uint32_t index, depth;
};

struct reader {
    struct lw_builder *builder;
    struct lw_file *file;
    struct lw_stacks *stacks;
    struct list lists[LW_STACK_LISTS];
    /* These three are by the file's numbers. */
    const char **texts;
    struct lw_frame *sites;
    struct placed_frame *frames;
    size_t text_count, first_thread;
};

/* One that never holds still counts as free. */
static void copy_present(struct lw_stack_present *to, const struct lw_stack_present *from)
{
    for (int attempt = 0; attempt < PRESENT_ATTEMPTS; attempt++) {
        uint32_t sequence = LW_ACQUIRE(from->sequence);
        lw_copy_words(to, from, sizeof *to);
        LW_IN_ORDER();
        if (!(sequence & 1) && LW_ACQUIRE(from->sequence) == sequence)
            return;
    }
    *to = (struct lw_stack_present){0};
}

static void copy_items(enum lw_stack_list kind, void *to, const void *from, size_t count)
{
    size_t bytes = count * lw_stack_item_bytes(kind);
    if (kind == LW_STACK_PRESENTS) {
        for (size_t i = 0; i < count; i++)
            copy_present((struct lw_stack_present *)to + i,
                         (const struct lw_stack_present *)from + i);
    } else if (kind == LW_STACK_THREADS || kind == LW_STACK_WEIGHTS) {
        lw_copy_words(to, from, bytes);
    } else {
        memcpy(to, from, bytes);
    }
}

static void copy_list(struct reader *reader, enum lw_stack_list kind, lw_ref ref)
{
    struct list *list = &reader->lists[kind];
    size_t item_bytes = lw_stack_item_bytes(kind);
    const struct lw_stack_page *page;
    while ((page = lw_file_peek(reader->file, ref, sizeof *page))) {
        lw_ref next = LW_ACQUIRE(page->next);
        size_t count = LW_ACQUIRE(page->count);
        if (count > page->capacity || (next && next <= ref) ||
            !lw_file_visit(reader->file, ref, sizeof *page + count * item_bytes)) {
            reader->file->missed = true;
            return;
        }
        char *items = realloc(list->items, (list->count + count + 1) * item_bytes);
        reader->builder->out_of_memory |= !items;
        if (!items)
            return;
        copy_items(kind, items + list->count * item_bytes, page + 1, count);
        *list = (struct list){items, list->count + count};
        ref = next;
    }
}

static const void *item_at(const struct reader *reader, enum lw_stack_list kind, size_t position)
{
    return reader->lists[kind].items + position * lw_stack_item_bytes(kind);
}

static void add_text(struct reader *reader, const char *text, size_t length)
{
    const char **slot =
        (const char **)LW_BUILDER_PUSH(reader->builder, reader->texts, reader->text_count);
    if (slot)
        *slot = lw_builder_text(reader->builder, text, length);
}

static void read_texts(struct reader *reader)
{
    const struct list *list = &reader->lists[LW_STACK_TEXTS];
    add_text(reader, "", 0);
    for (size_t at = 0, length; at < list->count; at += length + 1) {
        length = strnlen(list->items + at, list->count - at);
        add_text(reader, list->items + at, length);
    }
}

static const char *text_of(struct reader *reader, uint32_t number)
{
    reader->file->missed |= number >= reader->text_count;
    return reader->texts[number < reader->text_count ? number : 0];
}

static uint32_t place_function(struct reader *reader, const struct lw_stack_site *site)
{
    struct lw_stacks *stacks = reader->stacks;
    struct lw_function found = {.name = text_of(reader, site->function),
                                .module = text_of(reader, site->module),
                                .file = text_of(reader, site->file),
                                .kind = site->kind < LW_FUNCTION_KINDS ? site->kind : 0,
                                .origin = {.function = LW_NO_INDEX, .file = reader->texts[0]}};
    const uint32_t key[] = {
        lw_strings_id(found.name), found.kind,
        lw_strings_id(found.kind == LW_FUNCTION_PYTHON ? found.file : found.module)};
    struct lw_keyed_array functions = {.index = &reader->builder->stacks.functions,
                                       .count = &stacks->function_count,
                                       .array = (void *)&stacks->functions,
                                       .item_bytes = sizeof *stacks->functions};
    bool is_new;
    uint32_t at =
        lw_builder_place(reader->builder, functions, lw_hash_bytes(key, sizeof key, 0), &is_new);
    if (is_new)
        stacks->functions[at] = found;
    return at;
}

/* A site is read when a frame first needs it. */
static struct lw_frame frame_of_site(struct reader *reader, uint32_t number)
{
    const struct lw_stack_site *site = item_at(reader, LW_STACK_SITES, number - 1);
    if (!reader->sites[number].file)
        reader->sites[number] = (struct lw_frame){.function = place_function(reader, site),
                                                  .file = text_of(reader, site->file),
                                                  .line = site->line,
                                                  .is_inlined = site->is_inlined != 0,
                                                  .is_guessed = site->is_guessed != 0};
    return reader->sites[number];
}

static uint32_t place_frame(struct reader *reader, struct lw_frame found)
{
    struct lw_stacks *stacks = reader->stacks;
    const uint32_t key[] = {found.caller, found.function,   lw_strings_id(found.file),
                            found.line,   found.is_inlined, found.is_guessed};
    struct lw_keyed_array frames = {.index = &reader->builder->stacks.frames,
                                    .count = &stacks->frame_count,
                                    .array = (void *)&stacks->frames,
                                    .item_bytes = sizeof *stacks->frames};
    bool is_new;
    uint32_t at =
        lw_builder_place(reader->builder, frames, lw_hash_bytes(key, sizeof key, 0), &is_new);
    if (is_new)
        stacks->frames[at] = found;
    return at;
}

/* A frame that makes no sense keeps a depth of 0, and so do its callees. */
static void read_frames(struct reader *reader)
{
    reader->frames[0].index = LW_NO_INDEX;
    for (size_t i = 0; i < reader->lists[LW_STACK_FRAMES].count; i++) {
        const struct lw_stack_frame *frame = item_at(reader, LW_STACK_FRAMES, i);
        struct placed_frame caller = reader->frames[frame->caller <= i ? frame->caller : 0];
        if ((frame->caller && !caller.depth) || caller.depth == LW_DEEPEST_STACK || !frame->site ||
            frame->site > reader->lists[LW_STACK_SITES].count) {
            reader->file->missed = true;
            continue;
        }
        struct lw_frame found = frame_of_site(reader, frame->site);
        found.caller = caller.index;
        reader->frames[i + 1] = (struct placed_frame){place_frame(reader, found), caller.depth + 1};
    }
}

static int64_t rank_of(const struct reader *reader)
{
    int64_t rank = reader->file->header->rank;
    return rank >= 0 && rank <= INT32_MAX ? rank : -1;
}

static void read_threads(struct reader *reader)
{
    struct lw_stacks *stacks = reader->stacks;
    reader->first_thread = stacks->thread_count;
    for (size_t i = 0; i < reader->lists[LW_STACK_THREADS].count; i++) {
        const struct lw_stack_thread *row = item_at(reader, LW_STACK_THREADS, i);
        struct lw_sampled_thread *thread =
            LW_BUILDER_PUSH(reader->builder, stacks->threads, stacks->thread_count);
        if (!thread)
            return;
        *thread = (struct lw_sampled_thread){.pid = row->pid,
                                             .id = row->id,
                                             .rank = rank_of(reader),
                                             .program = text_of(reader, row->program),
                                             .name = text_of(reader, row->name),
                                             .members = row->members ? row->members : 1,
                                             .sampling = (uint32_t)stacks->sampling_count - 1,
                                             .is_main = row->is_main != 0,
                                             .queued_ns = (double)row->queued_ns,
                                             .hottest = LW_NO_INDEX};
    }
}

static uint32_t await_scope(struct lw_builder *builder, uint64_t path)
{
    if (!path)
        return LW_NO_INDEX;
    struct lw_stack_notes *notes = &builder->stacks;
    struct lw_keyed_array scopes = {.index = &notes->paths,
                                    .count = &notes->scope_count,
                                    .array = (void *)&notes->scopes,
                                    .item_bytes = sizeof *notes->scopes};
    bool is_new;
    uint32_t at = lw_builder_place(builder, scopes, path, &is_new);
    if (is_new)
        notes->scopes[at] = LW_NO_INDEX;
    return at;
}

void lw_note_sampled_scope(struct lw_builder *builder, uint64_t path, uint32_t scope)
{
    uint32_t at = lw_index_get(&builder->stacks.paths, path);
    if (at < builder->stacks.scope_count)
        builder->stacks.scopes[at] = scope;
}

static bool is_sound(struct reader *reader, uint32_t frame, uint32_t activity)
{
    bool has_frame = frame <= reader->lists[LW_STACK_FRAMES].count && reader->frames[frame].depth;
    reader->file->missed |= !has_frame || activity >= LW_ACTIVITIES;
    return has_frame && activity < LW_ACTIVITIES;
}

static void read_weight(struct reader *reader, const struct lw_stack_weight *weight)
{
    struct lw_stacks *stacks = reader->stacks;
    bool has_thread = weight->thread && weight->thread <= reader->lists[LW_STACK_THREADS].count;
    reader->file->missed |= !has_thread;
    if (!has_thread || !is_sound(reader, weight->frame, weight->activity))
        return;
    struct lw_stack *stack = LW_BUILDER_PUSH(reader->builder, stacks->list, stacks->count);
    if (stack)
        *stack = (struct lw_stack){.frame = reader->frames[weight->frame].index,
                                   .scope = await_scope(reader->builder, weight->scope),
                                   .thread = (uint32_t)reader->first_thread + weight->thread - 1,
                                   .activity = weight->activity,
                                   .samples = weight->samples,
                                   .ns = (double)weight->ns};
}

static void read_present(struct reader *reader, const struct lw_stack_present *seen, double now_ns)
{
    struct lw_stacks *stacks = reader->stacks;
    if (!seen->id || !seen->frame || !is_sound(reader, seen->frame, seen->activity))
        return;
    struct lw_present_stack *present =
        LW_BUILDER_PUSH(reader->builder, stacks->presents, stacks->present_count);
    double blocked_ns = seen->activity == LW_RUNNING ? 0 : now_ns - (double)seen->since_wall_ns;
    if (present)
        *present = (struct lw_present_stack){.pid = seen->pid,
                                             .id = seen->id,
                                             .rank = rank_of(reader),
                                             .name = text_of(reader, seen->name),
                                             .frame = reader->frames[seen->frame].index,
                                             .scope = await_scope(reader->builder, seen->scope),
                                             .activity = seen->activity,
                                             .blocked_ns = fmax(blocked_ns, 0)};
}

static void read_lists(struct reader *reader, bool is_live)
{
    const struct list *lists = reader->lists;
    bool *out_of_memory = &reader->builder->out_of_memory;
    reader->sites = calloc(lists[LW_STACK_SITES].count + 1, sizeof *reader->sites);
    reader->frames = calloc(lists[LW_STACK_FRAMES].count + 1, sizeof *reader->frames);
    read_texts(reader);
    *out_of_memory |= !reader->sites || !reader->frames;
    if (*out_of_memory)
        return;
    read_frames(reader);
    read_threads(reader);
    for (size_t i = 0; i < lists[LW_STACK_WEIGHTS].count; i++)
        read_weight(reader, item_at(reader, LW_STACK_WEIGHTS, i));
    double now_ns = (double)(is_live ? lw_os_wall_ns() : reader->file->latest.wall_ns);
    for (size_t i = 0; i < lists[LW_STACK_PRESENTS].count; i++)
        read_present(reader, item_at(reader, LW_STACK_PRESENTS, i), now_ns);
}

static bool add_sampling(struct lw_builder *builder, struct lw_sampling sampling,
                         struct lw_sampling_notes notes)
{
    struct lw_stacks *stacks = &builder->profile->stacks;
    size_t at = stacks->sampling_count, count = at;
    if (!LW_BUILDER_PUSH(builder, builder->stacks.samplings, count) ||
        !LW_BUILDER_PUSH(builder, stacks->samplings, stacks->sampling_count))
        return false;
    stacks->samplings[at] = sampling;
    builder->stacks.samplings[at] = notes;
    return true;
}

bool lw_read_stacks(struct lw_builder *builder, struct lw_file *file,
                    const struct lw_stacks_record *record, size_t bytes)
{
    if (bytes < sizeof *record)
        return false;
    uint32_t flags = LW_ACQUIRE(record->flags);
    struct lw_sampling sampling = {.rate_hz = record->rate_hz,
                                   .is_on_tick = flags & LW_STACKS_ON_TICK,
                                   .is_live = file->live && !(flags & LW_STACKS_ENDED)};
    struct lw_sampling_notes notes = {record->process_key, file->header->started.wall_ns};
    if (builder->out_of_memory || !add_sampling(builder, sampling, notes))
        return true;
    struct reader reader = {.builder = builder, .file = file, .stacks = &builder->profile->stacks};
    /* Backwards, so that whatever an item of a live file refers to is in a later copy. */
    for (int kind = LW_STACK_LISTS; kind-- > 0;)
        copy_list(&reader, (enum lw_stack_list)kind, LW_ACQUIRE(record->lists[kind]));
    read_lists(&reader, sampling.is_live);
    for (int kind = 0; kind < LW_STACK_LISTS; kind++)
        free(reader.lists[kind].items);
    free((void *)reader.texts);
    free(reader.sites);
    free(reader.frames);
    return true;
}
