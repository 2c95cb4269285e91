#include "cli/writer/frames.h"

#include "cli/memory.h"

#include "format/frame.h"

struct weighed_frame {
    uint32_t caller, scope; /* An index into the list, and a path. Either may be WRITER_NONE. */
    writer_name function;
    uint64_t stacks, cpu_ns, blocked_ns;
};

static uint64_t key_of(uint32_t scope, writer_frame frame)
{
    return (uint64_t)scope << 32 | frame;
}

/* Adds the frames that are new under this scope, from the outermost inwards. */
static uint32_t place(struct frames *frames, const struct writer *writer, uint32_t scope,
                      writer_frame innermost)
{
    writer_frame *missing = NULL;
    size_t count = 0;
    uint32_t at = WRITER_NONE;
    for (writer_frame frame = innermost;
         frame != WRITER_NONE &&
         (at = lw_index_get(&frames->by_scope, key_of(scope, frame))) == WRITER_NONE;
         frame = writer->frames[frame].caller)
        *MEMORY_PUSH(missing, count) = frame;
    while (count--) {
        *MEMORY_PUSH(frames->list, frames->count) = (struct weighed_frame){
            .caller = at, .scope = scope, .function = writer->frames[missing[count]].function};
        at = memory_place(&frames->by_scope, key_of(scope, missing[count]), frames->count - 1);
    }
    free(missing);
    return at;
}

void frames_add(struct frames *frames, const struct writer *writer, uint32_t scope,
                const struct sorted_item *stack)
{
    uint32_t at = place(frames, writer, scope, stack->name);
    struct weighed_frame *frame = &frames->list[at];
    frame->stacks++;
    *(stack->kind == ITEM_BLOCKED_STACK ? &frame->blocked_ns : &frame->cpu_ns) += stack->value;
}

void frames_write(struct frames *frames, const struct writer *writer, const struct paths *paths,
                  struct writer_file *file)
{
    for (size_t i = 0; i < frames->count; i++) {
        const struct weighed_frame *frame = &frames->list[i];
        struct lw_frame_record record = {frame->caller + 1, paths_scope_node(paths, frame->scope),
                                         frame->stacks, frame->cpu_ns, frame->blocked_ns};
        file_add_record(file, LW_RECORD_FRAME, &record, sizeof record,
                        writer_name_text(writer, frame->function));
    }
    free(frames->list);
    lw_index_free(&frames->by_scope);
}
