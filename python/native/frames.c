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

static PyObject *f_back, *parent_name, *delegates, *stacks, *get_greenlet;

/* Kept, since finalizers still run after the interpreter has let go of it. */
static PyObject *modules;

/* Even while they are suspended. A reference to one then keeps a cycle from being collected. */
static bool frames_own_locals;

bool frames_start(void)
{
    f_back = PyUnicode_InternFromString("f_back");
    parent_name = PyUnicode_InternFromString("parent");
    delegates = Py_BuildValue("(ssss)", "__enter__", "__exit__", "__aenter__", "__aexit__");
    stacks = Py_BuildValue("(ss)", "enter_context", "enter_async_context");
    modules = Py_NewRef(PyImport_GetModuleDict());
    frames_own_locals = strncmp(Py_GetVersion(), "3.10.", strlen("3.10.")) == 0;
    return f_back && parent_name && delegates && stacks;
}

/* Others import greenlet too, and need not pay for it. */
static enum frame_kind kind_of_plain_code(void)
{
    bool has_scheduler =
        PyDict_GetItemString(modules, "gevent") || PyDict_GetItemString(modules, "eventlet");
    PyObject *greenlet = has_scheduler ? PyDict_GetItemString(modules, "greenlet") : NULL;
    if (greenlet && !get_greenlet && PyObject_HasAttrString(greenlet, "getcurrent"))
        get_greenlet = PyObject_GetAttrString(greenlet, "getcurrent");
    return get_greenlet ? FRAME_GREEN : FRAME_PLAIN;
}

static bool classify(PyObject *code, enum frame_kind *kind)
{
    PyObject *name = PyObject_GetAttrString(code, "co_name");
    PyObject *flags = name ? PyObject_GetAttrString(code, "co_flags") : NULL;
    if (flags) {
        long bits = PyLong_AsLong(flags);
        bool is_awaited = bits & COROUTINE_FLAGS;
        enum frame_kind delegate = is_awaited ? FRAME_AWAITED_DELEGATE : FRAME_DELEGATE;
        enum frame_kind stack = is_awaited ? FRAME_AWAITED_STACK : FRAME_STACK;
        *kind = PySequence_Contains(delegates, name) == 1 ? delegate
                : PySequence_Contains(stacks, name) == 1  ? stack
                : is_awaited                              ? FRAME_COROUTINE
                : bits & ASYNC_GENERATOR_FLAG             ? FRAME_ASYNC_GENERATOR
                : bits & GENERATOR_FLAG                   ? FRAME_GENERATOR
                                                          : kind_of_plain_code();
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

static bool is_plain(enum frame_kind kind)
{
    return kind == FRAME_PLAIN || kind == FRAME_GREEN;
}

static bool is_awaited_delegate(enum frame_kind kind)
{
    return kind == FRAME_AWAITED_DELEGATE || kind == FRAME_AWAITED_STACK;
}

static bool is_delegate(enum frame_kind kind)
{
    return kind == FRAME_DELEGATE || kind == FRAME_STACK || is_awaited_delegate(kind);
}

static bool find_next(struct owner owner, struct owner *caller)
{
    caller->is_loose = owner.kind != FRAME_DELEGATE && owner.kind != FRAME_AWAITED_DELEGATE;
    return frames_find_caller(owner.frame, &caller->frame) && find_kind(caller);
}

/* A generator that a delegate runs is a context manager, whose block goes on past its yield. A
 * delegate that is a task of its own has only the event loop for a caller, and keeps the block. */
static bool skip_delegates(struct owner *owner)
{
    while (!is_plain(owner->kind) && owner->kind != FRAME_COROUTINE) {
        struct owner caller;
        if (!find_next(*owner, &caller))
            return false;
        if (!is_delegate(owner->kind) && !is_delegate(caller.kind))
            break;
        bool is_task = is_awaited_delegate(owner->kind) && is_plain(caller.kind);
        *owner = is_task ? (struct owner){owner->frame, FRAME_COROUTINE, true} : caller;
    }
    return true;
}

static bool find_if_spawned(bool *is_spawned)
{
    PyObject *current = PyObject_CallNoArgs(get_greenlet);
    PyObject *parent = current ? PyObject_GetAttr(current, parent_name) : NULL;
    *is_spawned = parent != Py_None;
    Py_XDECREF(current);
    Py_XDECREF(parent);
    return parent != NULL;
}

/* The blocks of a thread's first greenlet stay plain, and so hold those of the ones it waits for.
 */
static bool skip_plain_frames(struct owner *owner, bool is_distant)
{
    bool is_spawned = false;
    if (!is_plain(owner->kind))
        return true;
    if (get_greenlet && !find_if_spawned(&is_spawned))
        return false;
    owner->kind = FRAME_PLAIN;
    if (!is_distant && !is_spawned)
        return true;
    struct owner at = *owner;
    while (at.frame && is_plain(at.kind)) {
        if (is_spawned)
            *owner = (struct owner){at.frame, FRAME_GREEN, false};
        if (!find_next(at, &at) || !skip_delegates(&at))
            return false;
    }
    if (at.frame)
        *owner = at;
    return true;
}

static __attribute__((noinline)) bool look_outwards(struct owner *owner)
{
    owner->is_loose = false;
    return skip_delegates(owner) && skip_plain_frames(owner, owner->is_loose);
}

bool frames_find_owner(struct owner *owner)
{
    owner->frame = (PyObject *)PyEval_GetFrame();
    return find_kind(owner) && (owner->kind == FRAME_PLAIN || look_outwards(owner));
}

bool frames_find_distant_owner(struct owner *owner)
{
    owner->frame = (PyObject *)PyEval_GetFrame();
    owner->is_loose = true;
    return find_kind(owner) && skip_delegates(owner) && skip_plain_frames(owner, true);
}

PyObject *frames_keep(struct owner owner)
{
    return owner.is_loose || !frames_own_locals ? Py_NewRef(owner.frame) : NULL;
}

bool frames_watch(PyObject *frame)
{
    PyObject *code = code_of(frame);
    struct known_code *slot = &known[slot_of(code, CODE_BITS)];
    /* As the interpreter ends, the package's own modules may have been emptied. */
    if ((slot->code == code && slot->is_watched) || !Py_IsInitialized())
        return true;
    slot->is_watched |= slot->code == code;
    PyObject *result = PyObject_CallFunctionObjArgs(python_side.watch, code, NULL);
    Py_XDECREF(result);
    return result != NULL;
}
