/* Which of Python's frames a block belongs to, and whether that frame can be suspended. */
#ifndef LAPWING_PYTHON_FRAMES_H
#define LAPWING_PYTHON_FRAMES_H

#include <Python.h>

#include <stdbool.h>
#include <stdint.h>

enum frame_kind {
    FRAME_PLAIN,
    FRAME_GREEN, /* A plain one in a program whose greenlets take turns. */
    FRAME_GENERATOR,
    FRAME_ASYNC_GENERATOR,
    FRAME_COROUTINE,
    FRAME_DELEGATE, /* Such as an __enter__ method: it opens a block for its caller. */
    FRAME_STACK,    /* The same, of an ExitStack, whose blocks need not end in that caller. */
    FRAME_AWAITED_DELEGATE,
    FRAME_AWAITED_STACK
};

struct owner {
    PyObject *frame; /* Borrowed from the running stack. Null if no Python code is running. */
    enum frame_kind kind;
    /* No `with` statement of the frame holds the block, so it may return first. Unset if plain. */
    bool is_loose;
};

/* A place for an object in a table of 2^bits. */
static inline size_t slot_of(const void *object, unsigned bits)
{
    return (size_t)((uint64_t)(uintptr_t)object * 0x9e3779b97f4a7c15ULL >> (64 - bits));
}

/* A false return has set an exception, here and in the other headers. */
bool frames_start(void);

/* Of a block that the running code opens or closes. It is neither a delegate nor a stack. A
 * greenlet can be suspended anywhere, so its outermost frame stands for its plain ones. */
bool frames_find_owner(struct owner *owner);

/* The same for a block that a plain call opens or closes, and so may outlast any plain frame. That
 * is the innermost frame that can be suspended, if there is one. */
bool frames_find_distant_owner(struct owner *owner);

/* A new reference to the owner's frame, or null if it needs none and one could leak. */
PyObject *frames_keep(struct owner owner);

/* For a frame of the running stack. The result is borrowed, and null past the outermost. */
bool frames_find_caller(PyObject *frame, PyObject **caller);

/* Asks Python to say when this frame, or another of its code, stops and goes on. */
bool frames_watch(PyObject *frame);

#endif
