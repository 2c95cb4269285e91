/* Where each version of CPython keeps what a sample needs, on x86-64 and with the GIL. The members
 * are offsets in bytes. tests/cli/test_stacks_layouts.py holds them to each version's headers. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_PYTHON_LAYOUTS_H
#define LW_ADAPTERS_STACKS_CAPTURE_PYTHON_LAYOUTS_H

#include <stdint.h>

/* The same in every version that has them. */
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_LENGTH = 16,
    PYTHON_BYTES_DATA = 32,
    PYTHON_TEXT_HASH = 24,
    PYTHON_TEXT_STATE = 32,
    PYTHON_TEXT_WIDTH_SHIFT = 2, /* These three are bits of the state. */
    PYTHON_TEXT_IS_COMPACT = 0x20,
    PYTHON_TEXT_IS_ASCII = 0x40,
    PYTHON_THREAD_PREVIOUS = 0,
    PYTHON_THREAD_NEXT = 8,
    PYTHON_THREAD_INTERPRETER = 16,
    PYTHON_OWNER_GENERATOR = 1,
    PYTHON_OWNER_ENTRY = 3, /* From 3.12. Such a frame lies on the native stack. */
    PYTHON_REFERENCE_TAGS = 3,
    /* From 3.13, _PyRuntime starts with offsets that may change in any patch release. */
    PYTHON_DEBUG_FREE_THREADED = 16,
    PYTHON_DEBUG_INTERPRETERS = 40,
    PYTHON_DEBUG_INTERPRETER_NEXT = 64,
    PYTHON_DEBUG_INTERPRETER_THREADS = 72,
    PYTHON_DEBUG_BYTES = 80,
    PYTHON_MOST_BYTES = 200 /* No `bytes` below is greater. */
};

/* The lists of interpreters and of their threads. */
struct python_lists {
    uint16_t interpreters, interpreter_next, interpreter_threads;
};

/* Each `bytes` says how much of a struct holds all that is needed of it. */
struct python_layout {
    struct python_lists lists; /* Before 3.13. */
    struct {
        uint16_t bytes, id, frame, cframe, root_cframe;
    } thread;
    struct {
        uint16_t bytes, frame, previous;
    } cframe;
    struct {
        uint16_t bytes, code, previous, instruction, owner;
    } frame;
    struct {
        uint16_t bytes, name, file, table, first_line, version, first_traceable, instructions;
    } code;
    struct {
        uint16_t ascii_data, compact_data;
    } text;
};

/* Null for a version that is not known. */
const struct python_layout *python_layout(uint32_t minor);

#endif
