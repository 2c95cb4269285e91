/* Which of Python's frames a block belongs to, and whether that frame can be suspended. */
#ifndef LAPWING_PYTHON_FRAMES_H
#define LAPWING_PYTHON_FRAMES_H

#include <Python.h>

#include <stdbool.h>
#include <stdint.h>

enum frame_kind {
    FRAME_PLAIN,
    FRAME_GENERATOR,
    FRAME_ASYNC_GENERATOR,
    FRAME_COROUTINE,
    FRAME_DELEGATE /* Such as an __enter__ method: it opens a block for its caller. */
};

struct owner {
    PyObject *frame; /* Borrowed from the running stack. Null if no Python code is running. */
    enum frame_kind kind;
};

/* A place for an object in a table of 2^bits. */
static inline size_t slot_of(const void *object, unsigned bits)
{
    return (size_t)((uint64_t)(uintptr_t)object * 0x9e3779b97f4a7c15ULL >> (64 - bits));
}

/* A false return has set an exception, here and in the other headers. */
bool frames_start(void);

/* Of a block that the running code opens or closes. Its kind is never FRAME_DELEGATE. */
bool frames_find_owner(struct owner *owner);

/* For a frame of the running stack. The result is borrowed, and null past the outermost. */
bool frames_find_caller(PyObject *frame, PyObject **caller);

/* Asks Python to say when this frame, or another of its code, stops and goes on. */
bool frames_watch(PyObject *frame);

#endif
