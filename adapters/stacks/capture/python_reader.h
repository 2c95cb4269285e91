/* Reads one of CPython's structs at a time, in one call, since a call may be a system call. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_PYTHON_READER_H
#define LW_ADAPTERS_STACKS_CAPTURE_PYTHON_READER_H

#include "adapters/stacks/capture/python_frames.h"
#include "adapters/stacks/capture/python_layouts.h"

#include <string.h>

struct python_reader {
    struct target_memory *memory;
    const struct python_runtime *runtime;
    const struct python_layout *layout;
    uint8_t loaded[PYTHON_MOST_BYTES]; /* The struct that was read last. */
};

static inline bool python_start(struct python_reader *reader, struct target_memory *memory,
                                const struct python_runtime *runtime)
{
    reader->memory = memory;
    reader->runtime = runtime;
    reader->layout = python_layout(runtime->minor);
    return reader->layout != NULL;
}

static inline bool python_load(struct python_reader *reader, uint64_t address, size_t bytes)
{
    return address != 0 && address % sizeof(uint64_t) == 0 &&
           reader->memory->read(reader->memory, address, reader->loaded, bytes);
}

static inline uint64_t python_word(const struct python_reader *reader, size_t offset)
{
    uint64_t word;
    memcpy(&word, reader->loaded + offset, sizeof word);
    return word;
}

static inline uint32_t python_int(const struct python_reader *reader, size_t offset)
{
    uint32_t value;
    memcpy(&value, reader->loaded + offset, sizeof value);
    return value;
}

static inline bool python_load_code(struct python_reader *reader, uint64_t address)
{
    return python_load(reader, address, reader->layout->code.bytes) &&
           python_word(reader, PYTHON_OBJECT_TYPE) == reader->runtime->code_type;
}

/* The innermost frame of the loaded thread state, or 0. */
static inline uint64_t python_top_frame(const struct python_reader *reader)
{
    const struct python_layout *layout = reader->layout;
    if (layout->thread.frame)
        return python_word(reader, layout->thread.frame);
    return target_word(reader->memory,
                       python_word(reader, layout->thread.cframe) + layout->cframe.frame);
}

#endif
