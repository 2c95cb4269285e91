/* Each call of the interpreter leaves a struct on the native stack, whose address anchors the
 * frames that the call runs: a cframe up to 3.11, and an entry frame from 3.12. */
#include "adapters/stacks/capture/python_reader.h"

enum {
    MOST_STEPS = 16384,
    CODE_UNIT = 2
};

struct walk {
    struct python_reader reader;
    struct python_frame *frames;
    size_t count, most;
    unsigned steps;
    bool has_met_frame;
    bool is_full; /* A frame found no room. */
};

static bool load_link(struct walk *walk, uint64_t address, size_t bytes)
{
    return walk->steps++ < MOST_STEPS && python_load(&walk->reader, address, bytes);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

/* Of the loaded code. Where it has no serial number, its name's hash tells it from earlier code
 * whose parts were all allocated in the same places. */
static uint64_t identify_code(const struct python_reader *reader)
{
    const struct python_layout *layout = reader->layout;
    uint64_t name = python_word(reader, layout->code.name);
    uint64_t id = mix(name, python_int(reader, layout->code.first_line));
    id = mix(id, python_word(reader, layout->code.file));
    id = mix(id, python_word(reader, layout->code.table));
    id = mix(id, layout->code.version ? python_int(reader, layout->code.version)
                                      : target_word(reader->memory, name + PYTHON_TEXT_HASH));
    return id | 1;
}

/* Adds the loaded frame, unless it is half built. False if it is no frame. */
static bool add_frame(struct walk *walk, uint64_t anchor)
{
    struct python_reader *reader = &walk->reader;
    const struct python_layout *layout = reader->layout;
    if (walk->count == walk->most) {
        walk->is_full = true;
        return true;
    }
    uint64_t code = python_word(reader, layout->frame.code) & ~(uint64_t)PYTHON_REFERENCE_TAGS;
    int64_t offset;
    if (layout->code.instructions) {
        bool is_generator = reader->loaded[layout->frame.owner] == PYTHON_OWNER_GENERATOR;
        offset = (int64_t)(python_word(reader, layout->frame.instruction) - code -
                           layout->code.instructions);
        if (!python_load_code(reader, code) || offset < -CODE_UNIT ||
            offset / CODE_UNIT > (int64_t)python_word(reader, PYTHON_OBJECT_LENGTH))
            return false;
        /* The shim that follows an __init__ never gets this far either. */
        int64_t start = (int64_t)python_int(reader, layout->code.first_traceable) * CODE_UNIT;
        if (!is_generator && offset < start)
            return true;
    } else {
        offset = (int64_t)(int32_t)python_int(reader, layout->frame.instruction) * CODE_UNIT;
        if (!python_load_code(reader, code))
            return false;
    }
    walk->has_met_frame = true;
    walk->frames[walk->count++] =
        (struct python_frame){.code = code,
                              .code_id = identify_code(reader),
                              .anchor = anchor,
                              .offset = offset < 0 ? 0 : (uint32_t)offset};
    return true;
}

/* Adds the frames from `frame` up to `end`. False if they do not lead there. */
static bool add_frames(struct walk *walk, uint64_t frame, uint64_t end, uint64_t anchor)
{
    const struct python_layout *layout = walk->reader.layout;
    while (frame != end && !(walk->is_full && anchor)) {
        if (!load_link(walk, frame, layout->frame.bytes))
            return false;
        frame = python_word(&walk->reader, layout->frame.previous);
        if (!add_frame(walk, anchor))
            return false;
    }
    return true;
}

/* 3.10: gives the cframe that is `shift` places further out to each frame, and counts them all. */
static size_t anchor_by_position(struct walk *walk, uint64_t cframe, uint64_t root, ptrdiff_t shift)
{
    const struct python_layout *layout = walk->reader.layout;
    size_t cframes = 0;
    uint64_t last = 0;
    for (size_t i = 0; i < walk->count; i++)
        walk->frames[i].anchor = 0;
    for (walk->steps = 0;
         cframe != root && cframe > last && load_link(walk, cframe, layout->cframe.bytes);
         cframes++) {
        size_t frame = cframes - (size_t)shift;
        if (frame < walk->count)
            walk->frames[frame].anchor = cframe;
        last = cframe;
        cframe = python_word(&walk->reader, layout->cframe.previous);
    }
    for (size_t i = 1; i < walk->count; i++)
        if (!walk->frames[i].anchor)
            walk->frames[i].anchor = walk->frames[i - 1].anchor;
    return cframe == root ? cframes : 0;
}

/* 3.10: each frame has a cframe, but neither points to the other. While the interpreter is being
 * entered or left, the innermost of one kind lacks its partner. */
static bool walk_two_lists(struct walk *walk, uint64_t frame, uint64_t cframe, uint64_t root)
{
    bool is_whole = add_frames(walk, frame, 0, 0);
    size_t frames = walk->steps, cframes = anchor_by_position(walk, cframe, root, 0);
    if (is_whole && cframes && cframes != frames)
        anchor_by_position(walk, cframe, root, (ptrdiff_t)cframes - (ptrdiff_t)frames);
    return is_whole;
}

/* 3.11: a cframe's frames lead to the current one of the cframe before it. */
static bool walk_cframes(struct walk *walk, uint64_t cframe, uint64_t root)
{
    struct python_reader *reader = &walk->reader;
    const struct python_layout *layout = reader->layout;
    if (!load_link(walk, cframe, layout->cframe.bytes))
        return false;
    uint64_t frame = python_word(reader, layout->cframe.frame);
    uint64_t outer = python_word(reader, layout->cframe.previous);
    while (cframe != root && !walk->is_full) {
        if ((outer != root && outer <= cframe) || !load_link(walk, outer, layout->cframe.bytes))
            return false;
        uint64_t end = python_word(reader, layout->cframe.frame);
        uint64_t next = python_word(reader, layout->cframe.previous);
        size_t count = walk->count;
        if (!add_frames(walk, frame, end, cframe)) {
            walk->count = count;
            return false;
        }
        cframe = outer, frame = end, outer = next;
    }
    return true;
}

/* From 3.12: frames are anchored by the next entry frame in the one list. */
static bool walk_entry_frames(struct walk *walk, uint64_t frame)
{
    struct python_reader *reader = &walk->reader;
    const struct python_layout *layout = reader->layout;
    size_t anchored = 0;
    uint64_t anchor = 0;
    while (load_link(walk, frame, layout->frame.bytes)) {
        uint64_t previous = python_word(reader, layout->frame.previous);
        uint8_t owner = reader->loaded[layout->frame.owner];
        if (owner == PYTHON_OWNER_ENTRY) {
            if (frame <= anchor)
                break;
            for (anchor = frame; anchored < walk->count; anchored++)
                walk->frames[anchored].anchor = anchor;
            if (walk->is_full)
                return true;
        } else if (owner < PYTHON_OWNER_ENTRY && !add_frame(walk, anchor)) {
            break;
        }
        frame = previous;
    }
    if (!frame && anchored == walk->count)
        return true;
    /* A generator that has yielded has no caller, and a new cframe may still point to it. */
    if (!frame && !anchor && walk->count == 1)
        walk->has_met_frame = false;
    /* Frames that lead nowhere may be stale, unless the way was only too long. */
    if (walk->steps <= MOST_STEPS)
        walk->count = anchored;
    return false;
}

/* 3.11 and 3.12 link a cframe in before they give it a frame. If the innermost leads to no frame at
 * all, the walk starts again from the one before it. */
static bool walk_from_cframe(struct walk *walk, uint64_t cframe, uint64_t root)
{
    struct python_reader *reader = &walk->reader;
    const struct python_layout *layout = reader->layout;
    for (int tries = 0; tries < 2 && !walk->has_met_frame; tries++) {
        if (!python_load(reader, cframe, layout->cframe.bytes))
            break;
        uint64_t previous = python_word(reader, layout->cframe.previous);
        if (reader->runtime->minor == 11
                ? walk_cframes(walk, cframe, root)
                : walk_entry_frames(walk, python_word(reader, layout->cframe.frame)))
            return tries == 0 || walk->count > 0;
        cframe = previous;
    }
    return false;
}

size_t python_read_frames(struct target_memory *memory, const struct python_runtime *runtime,
                          uint64_t thread_state, struct python_frame *frames, size_t most,
                          bool *is_cut)
{
    struct walk walk = {.frames = frames, .most = most};
    struct python_reader *reader = &walk.reader;
    *is_cut = thread_state != 0;
    if (!python_start(reader, memory, runtime) ||
        !python_load(reader, thread_state, reader->layout->thread.bytes))
        return 0;
    uint64_t cframe = python_word(reader, reader->layout->thread.cframe);
    uint64_t root = thread_state + reader->layout->thread.root_cframe;
    bool is_whole;
    if (runtime->minor == 10)
        is_whole = walk_two_lists(&walk, python_top_frame(reader), cframe, root);
    else if (runtime->minor <= 12)
        is_whole = walk_from_cframe(&walk, cframe, root);
    else
        is_whole = walk_entry_frames(&walk, python_top_frame(reader));
    *is_cut = !is_whole || walk.is_full;
    return walk.count;
}
