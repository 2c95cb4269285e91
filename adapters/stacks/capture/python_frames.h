/* Reads a thread's frames from CPython 3.10 to 3.14. The thread may have been stopped at any
 * instruction, so no pointer is trusted. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_PYTHON_FRAMES_H
#define LW_ADAPTERS_STACKS_CAPTURE_PYTHON_FRAMES_H

#include "adapters/stacks/capture/target_memory.h"

enum {
    PYTHON_OLDEST_MINOR = 10,
    PYTHON_NEWEST_MINOR = 14
};

struct python_runtime {
    uint32_t minor, micro; /* The first is 0 where there is no Python that can be read. */
    uint64_t state;        /* The address of _PyRuntime, */
    uint64_t code_type;    /* and of PyCode_Type. */
};

struct python_frame {
    uint64_t code;    /* Its address. */
    uint64_t code_id; /* Not 0, and differs for other code that later has the same address. */
    /* An address in the native frame of the interpreter that runs it. It never falls from one frame
     * to its caller, and is 0 for a frame that the interpreter has yet to enter. */
    uint64_t anchor;
    uint32_t offset; /* Of the current instruction, in bytes. */
    uint32_t reserved;
};

/* The PyThreadState of a pthread_t, or 0. `hint` is an earlier answer or 0, and is tried first. */
uint64_t python_find_thread(struct target_memory *memory, const struct python_runtime *runtime,
                            uint64_t pthread, uint64_t hint);

/* Innermost first. `is_cut` says that outer frames found no room, or could not be read. */
size_t python_read_frames(struct target_memory *memory, const struct python_runtime *runtime,
                          uint64_t thread_state, struct python_frame *frames, size_t most,
                          bool *is_cut);

/* The qualified name and the file's follow, in UTF-8 with no NUL, and then the table of lines. */
struct python_code {
    uint32_t first_line;
    uint32_t name_bytes, file_bytes, table_bytes;
};

/* Fills `code` and up to `room` bytes after it, cutting the table to fit. False if it cannot be
 * read. `room` is at least 4,096. */
bool python_read_code(struct target_memory *memory, const struct python_runtime *runtime,
                      uint64_t address, struct python_code *code, size_t room);

#endif
