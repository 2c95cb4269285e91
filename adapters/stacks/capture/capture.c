#include "adapters/stacks/capture/capture.h"

#include "format/shared.h"
#include "format/warmup.h"

#include <link.h>

enum {
    MOST_PATH_BYTES = 1024,
    MOST_MODULES = 4096,
    MOST_SCOPE_DEPTH = 4096
};

/* A piece at a time, since the text may end just before a page that cannot be read. */
static void read_text(struct target_memory *memory, uint64_t address, char *to, size_t room)
{
    for (size_t done = 0; done < room;) {
        size_t piece = 128 - (address + done) % 128;
        piece = piece < room - done ? piece : room - done;
        if (!memory->read(memory, address + done, to + done, piece))
            break;
        for (size_t end = done + piece; done < end; done++)
            if (!to[done])
                return;
    }
    *to = '\0';
}

/* Completes the entry whose path has been written. Returns where the next goes. */
static char *finish_entry(char *at, struct module_entry entry)
{
    while (at[sizeof entry + entry.path_bytes++]) {
    }
    entry.path_bytes = message_padded(entry.path_bytes);
    memcpy(at, &entry, sizeof entry);
    return at + sizeof entry + entry.path_bytes;
}

/* The loader adds to the end of its list, so the last entry tells whether anything was loaded. */
static uint64_t sign_modules(uint64_t last, const struct link_map *link, uint64_t unloads)
{
    const uint64_t words[] = {last, link->l_addr, (uintptr_t)link->l_ld, (uintptr_t)link->l_next,
                              unloads};
    uint64_t signature = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        signature = lw_hash_mix(signature + words[i]);
    return signature;
}

bool capture_modules(struct capture *capture, uint64_t first_module, uint64_t unloads)
{
    struct target_memory *memory = &capture->memory;
    struct capture_history *history = capture->history;
    struct link_map link = {0};
    uint64_t last = LW_LOAD(history->last_module);
    if (last && memory->read(memory, last, &link, sizeof link) &&
        sign_modules(last, &link, unloads) == LW_ACQUIRE(history->modules_signature))
        return true;

    static_assert((int)FINGERPRINT_BYTES <= MOST_PATH_BYTES, "it is read into the room for a path");
    char *start = capture->scratch->message, *at = start + sizeof(struct message);
    const char *limit =
        start + CAPTURE_SCRATCH_BYTES - MOST_PATH_BYTES - sizeof(struct module_entry);
    capture->read_folder(capture, at + sizeof(struct module_entry), MOST_PATH_BYTES);
    at = finish_entry(at, (struct module_entry){0});
    uint64_t next = first_module;
    for (size_t count = 0; next && count < MOST_MODULES; count++, next = (uintptr_t)link.l_next) {
        if (!memory->read(memory, next, &link, sizeof link))
            return false;
        last = next;
        if (at > limit)
            continue;
        /* After an unload, a rebuilt file may have both the path and the place of the old one. */
        struct module_entry entry = {.bias = link.l_addr, .dynamic = (uintptr_t)link.l_ld};
        if (unloads && capture->read_fleeting(memory, entry.bias, at, FINGERPRINT_BYTES))
            entry.fingerprint = module_fingerprint(at);
        read_text(memory, (uintptr_t)link.l_name, at + sizeof(struct module_entry),
                  MOST_PATH_BYTES);
        at = finish_entry(at, entry);
    }
    struct message *message = (struct message *)(void *)start;
    *message = (struct message){.bytes = (uint32_t)(at - start), .type = MESSAGE_MODULES};
    if (!capture->send(capture, message))
        return false;
    LW_STORE(history->last_module, last);
    LW_PUBLISH(history->modules_signature, sign_modules(last, &link, unloads));
    return true;
}

/* A root or a stand-in has no mark in its key. The path is summed from the inside out. */
static uint64_t read_path(struct target_memory *memory, const struct lw_cursor_places *places)
{
    uint64_t link = target_word(memory, places->cursor);
    if (link == places->dropping)
        link = target_word(memory, places->resume);
    struct {
        struct lw_link inside, after;
        uint64_t key;
    } node;
    static_assert(sizeof node == offsetof(struct lw_node, valid), "the start of a node");
    if (!memory->read(memory, link, &node.after, sizeof node.after))
        return 0;
    uint64_t path = 0, factor = 1;
    for (size_t depth = 0; depth < MOST_SCOPE_DEPTH; depth++, factor *= LW_PATH_FACTOR) {
        uint64_t address = link + (uint64_t)((int64_t)node.after.open * LW_REF_UNIT);
        if (!memory->read(memory, address, &node, sizeof node))
            return 0;
        if (!(node.key & LW_KEY_MARK))
            return path;
        path += factor * lw_path_of(0, node.key);
        link = address + offsetof(struct lw_node, after);
    }
    return 0;
}

uint64_t capture_scope(struct capture *capture, const struct published_thread *thread)
{
    uint64_t path = 0;
    for (size_t i = 0; i < LIBRARY_COPIES && !path; i++)
        if (thread->cursors[i].cursor)
            path = read_path(&capture->memory, &thread->cursors[i]);
    return path;
}

/* Code that cannot be read is left for the unwinder to miss. */
static bool send_code(struct capture *capture, const struct python_runtime *runtime,
                      const struct python_frame *frame)
{
    uint64_t *pair = &capture->history->codes[lw_hash_mix(frame->code_id) % REMEMBERED_CODES & ~1U];
    if (LW_ACQUIRE(pair[0]) == frame->code_id || LW_ACQUIRE(pair[1]) == frame->code_id)
        return true;
    struct code_message *message = (struct code_message *)(void *)capture->scratch->message;
    struct python_code *code = &message->code;
    if (!python_read_code(&capture->memory, runtime, frame->code, code,
                          CAPTURE_SCRATCH_BYTES - sizeof *message))
        return true;
    size_t bytes = sizeof *message + code->name_bytes + code->file_bytes + code->table_bytes;
    message->head =
        (struct message){.bytes = (uint32_t)message_padded(bytes), .type = MESSAGE_CODE};
    message->code_id = frame->code_id;
    if (!capture->send(capture, &message->head))
        return false;
    LW_PUBLISH(pair[1], LW_ACQUIRE(pair[0]));
    LW_PUBLISH(pair[0], frame->code_id);
    return true;
}

bool capture_python(struct capture *capture, const struct python_runtime *runtime,
                    uint64_t thread_state, struct sample_message *sample)
{
    struct python_frame *frames = capture->scratch->python;
    bool is_cut = false;
    size_t count = thread_state ? python_read_frames(&capture->memory, runtime, thread_state,
                                                     frames, MOST_PYTHON_FRAMES, &is_cut)
                                : 0;
    sample->python_count = (uint32_t)count;
    sample->is_python_cut = is_cut;
    for (size_t i = 0; i < count; i++)
        if (!send_code(capture, runtime, &frames[i]))
            return false;
    return true;
}
