#include "frames.h"

#include "module.h"

/* As the inspect module documents them. */
enum {
    GENERATOR_FLAG = 0x20,
    COROUTINE_FLAGS = 0x80 | 0x100,
    ASYNC_GENERATOR_FLAG = 0x200
};

enum {
    CODE_BITS = 10
};

/* Each holds a reference, so that no other code can come to have its address. */
static struct known_code {
    PyObject *code;
    enum frame_kind kind;
    bool is_watched;
} known[1 << CODE_BITS];

static PyObject *f_back, *delegates;

bool frames_start(void)
{
    f_back = PyUnicode_InternFromString("f_back");
    delegates = Py_BuildValue("(ssssss)", "__enter__", "__exit__", "__aenter__", "__aexit__",
                              "enter_context", "enter_async_context");
    return f_back && delegates;
}

static bool classify(PyObject *code, enum frame_kind *kind)
{
    PyObject *name = PyObject_GetAttrString(code, "co_name");
    PyObject *flags = name ? PyObject_GetAttrString(code, "co_flags") : NULL;
    if (flags) {
        long bits = PyLong_AsLong(flags);
        *kind = PySequence_Contains(delegates, name) == 1 ? FRAME_DELEGATE
                : bits & COROUTINE_FLAGS                  ? FRAME_COROUTINE
                : bits & ASYNC_GENERATOR_FLAG             ? FRAME_ASYNC_GENERATOR
                : bits & GENERATOR_FLAG                   ? FRAME_GENERATOR
                                                          : FRAME_PLAIN;
    }
    Py_XDECREF(name);
    Py_XDECREF(flags);
    return !PyErr_Occurred();
}

/* Borrowed from the frame. */
static PyObject *code_of(PyObject *frame)
{
    PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
    Py_DECREF(code);
    return code;
}

static __attribute__((noinline)) bool learn_kind(PyObject *code, enum frame_kind *kind)
{
    if (!classify(code, kind))
        return false;
    struct known_code *slot = &known[slot_of(code, CODE_BITS)];
    PyObject *evicted = slot->code;
    *slot = (struct known_code){Py_NewRef(code), *kind, false};
    Py_XDECREF(evicted);
    return true;
}

static inline bool find_kind(struct owner *owner)
{
    owner->kind = FRAME_PLAIN;
    if (!owner->frame)
        return true;
    PyObject *code = code_of(owner->frame);
    const struct known_code *slot = &known[slot_of(code, CODE_BITS)];
    if (slot->code != code)
        return learn_kind(code, &owner->kind);
    owner->kind = slot->kind;
    return true;
}

bool frames_find_caller(PyObject *frame, PyObject **caller)
{
    PyObject *found = PyObject_GetAttr(frame, f_back);
    *caller = found == Py_None ? NULL : found;
    Py_XDECREF(found);
    return found != NULL;
}

/* A generator that a delegate runs is a context manager, whose block goes on past its yield. */
static __attribute__((noinline)) bool skip_delegates(struct owner *owner)
{
    while (owner->kind != FRAME_PLAIN && owner->kind != FRAME_COROUTINE) {
        struct owner caller;
        if (!frames_find_caller(owner->frame, &caller.frame) || !find_kind(&caller))
            return false;
        if (owner->kind != FRAME_DELEGATE && caller.kind != FRAME_DELEGATE)
            break;
        *owner = caller;
    }
    return true;
}

bool frames_find_owner(struct owner *owner)
{
    owner->frame = (PyObject *)PyEval_GetFrame();
    return find_kind(owner) && (owner->kind == FRAME_PLAIN || skip_delegates(owner));
}

bool frames_watch(PyObject *frame)
{
    PyObject *code = code_of(frame);
    struct known_code *slot = &known[slot_of(code, CODE_BITS)];
    if (slot->code == code && slot->is_watched)
        return true;
    slot->is_watched |= slot->code == code;
    PyObject *result = PyObject_CallFunctionObjArgs(python_side.watch, code, NULL);
    Py_XDECREF(result);
    return result != NULL;
}
