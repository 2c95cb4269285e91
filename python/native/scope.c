/* lapwing.scope, phase and counter. */
#include "blocks.h"
#include "calls.h"
#include "module.h"
#include "text.h"

enum {
    RECENT_BITS = 10,
    LONGEST_RECENT_NAME = 1024
};

/* One that is kept in a variable may be open many times over, in any threads and tasks. */
struct scope {
    PyObject ob_base;
    PyObject *text;
    const lapwing_name *name;
    bool has_name; /* Not before its first use, so that decorating starts no recording. */
    bool is_phase;
    struct blocks blocks;
};

static PyObject *scope_type, *openers[2];

/* By the address of their text. One that nobody else holds is handed out again. */
static struct scope *recent[1 << RECENT_BITS];

static __attribute__((noinline)) bool find_name(struct scope *scope)
{
    PyObject *bytes = text_encode(scope->text, "a name");
    if (!bytes)
        return false;
    scope->name = lapwing_name_get(PyBytes_AsString(bytes));
    scope->has_name = true;
    Py_DECREF(bytes);
    return true;
}

static __attribute__((noinline)) struct scope *create(PyObject *text, bool is_phase)
{
    struct scope *scope = (struct scope *)PyType_GenericAlloc((PyTypeObject *)scope_type, 0);
    if (!scope)
        return NULL;
    scope->text = Py_NewRef(text);
    scope->is_phase = is_phase;
    blocks_start(&scope->blocks);
    struct scope **slot = &recent[slot_of(text, RECENT_BITS)], *evicted = *slot;
    if (evicted && evicted->text == text) {
        scope->name = evicted->name;
        scope->has_name = evicted->has_name;
    }
    if (PyUnicode_GetLength(text) <= LONGEST_RECENT_NAME) {
        *slot = (struct scope *)Py_NewRef((PyObject *)scope);
        Py_XDECREF((PyObject *)evicted);
    }
    return scope;
}

static inline struct scope *find_spare(PyObject *text, bool is_phase)
{
    struct scope *scope = recent[slot_of(text, RECENT_BITS)];
    if (!scope || scope->text != text || scope->is_phase != is_phase || scope->blocks.used ||
        Py_REFCNT((PyObject *)scope) > 1)
        return NULL;
    Py_INCREF((PyObject *)scope);
    return scope;
}

static PyObject *decorate(PyObject *function, PyObject *text, bool is_phase)
{
    return PyObject_CallFunctionObjArgs(python_side.decorate, function, openers[is_phase], text,
                                        NULL);
}

static inline PyObject *scope_of(PyObject *argument, bool is_phase)
{
    struct scope *spare = find_spare(argument, is_phase);
    if (spare)
        return (PyObject *)spare;
    if (PyUnicode_Check(argument))
        return (PyObject *)create(argument, is_phase);
    if (PyCallable_Check(argument) || PyObject_HasAttrString(argument, "__func__"))
        return decorate(argument, Py_None, is_phase);
    return raise_wrong_type(is_phase ? "a phase's name" : "a scope's name", "a str", argument);
}

static PyObject *open_scope(PyObject *module, PyObject *argument)
{
    (void)module;
    return scope_of(argument, false);
}

static PyObject *open_phase(PyObject *module, PyObject *argument)
{
    (void)module;
    return scope_of(argument, true);
}

static void close_block(struct block block)
{
    lapwing_scope_exit(block.token);
    if (block.call)
        calls_end(block.call);
    if (block.phase)
        lapwing_phase_end(block.phase);
}

static void forget_if_recent(struct scope *scope)
{
    struct scope **slot = &recent[slot_of(scope->text, RECENT_BITS)];
    if (*slot == scope)
        Py_CLEAR(*slot);
}

/* Python code may run meanwhile and use this scope, so the block joins it last. */
static __attribute__((noinline)) PyObject *enter_slowly(struct scope *scope, struct owner owner)
{
    if (!scope->has_name && !find_name(scope))
        return NULL;
    struct block block = {.frame = owner.frame,
                          .phase = scope->is_phase ? lapwing_phase_begin(scope->name) : NULL};
    bool is_open = true;
    if (scope->name && owner.kind != FRAME_PLAIN)
        is_open = calls_begin(scope->name, owner, &block.call);
    else if (calls_in_play)
        is_open = calls_enter_scope(scope->name, &block.token);
    else
        block.token = lapwing_scope_enter(scope->name);
    if (!is_open || !blocks_add(&scope->blocks, block)) {
        close_block(block);
        return NULL;
    }
    if (block.call && owner.is_loose) /* It may never be closed, and must not keep its frame. */
        forget_if_recent(scope);
    return Py_NewRef((PyObject *)scope);
}

static PyObject *enter(PyObject *self, PyObject *unused)
{
    (void)unused;
    struct scope *scope = (struct scope *)self;
    struct owner owner;
    if (!frames_find_owner(&owner))
        return NULL;
    if (owner.kind != FRAME_PLAIN || calls_in_play || scope->blocks.used || scope->is_phase ||
        !scope->has_name)
        return enter_slowly(scope, owner);
    scope->blocks.used = 1;
    *scope->blocks.list = (struct block){.frame = owner.frame};
    Py_INCREF(self);
    scope->blocks.list->token = lapwing_scope_enter(scope->name);
    return self;
}

static PyObject *enter_by_hand(PyObject *self, PyObject *unused)
{
    (void)unused;
    struct owner owner;
    return frames_find_distant_owner(&owner) ? enter_slowly((struct scope *)self, owner) : NULL;
}

/* A `with` statement takes its methods from the type, and so does not come here. */
static PyObject *get_attribute(PyObject *self, PyObject *name)
{
    static PyMethodDef by_hand = {"__enter__", enter_by_hand, METH_NOARGS, NULL};
    if (PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, by_hand.ml_name) == 0)
        return PyCFunction_NewEx(&by_hand, self, NULL);
    return PyObject_GenericGetAttr(self, name);
}

static __attribute__((noinline)) PyObject *leave_slowly(struct scope *scope)
{
    struct blocks *blocks = &scope->blocks;
    struct owner owner = {0};
    if (blocks->used > 1 && (!frames_find_owner(&owner) || (!blocks_find(blocks, owner.frame) &&
                                                            !frames_find_distant_owner(&owner))))
        return NULL;
    if (!blocks->used)
        return PyErr_Format(PyExc_RuntimeError, "the scope %R is not open", scope->text);
    close_block(blocks_take(blocks, blocks_find(blocks, owner.frame)));
    return calls_follow() ? Py_NewRef(Py_None) : NULL;
}

static PyObject *leave(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void)arguments, (void)count;
    struct scope *scope = (struct scope *)self;
    if (calls_in_play || scope->blocks.used != 1 || scope->is_phase)
        return leave_slowly(scope);
    lapwing_scope_exit(scope->blocks.list->token);
    scope->blocks.used = 0;
    return Py_NewRef(Py_None);
}

static PyObject *call_scope(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    const struct scope *scope = (struct scope *)self;
    PyObject *function;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:Scope", (char *[]){"", NULL},
                                     &function))
        return NULL;
    return decorate(function, scope->text, scope->is_phase);
}

static PyObject *reduce(PyObject *self, PyObject *unused)
{
    (void)unused;
    const struct scope *scope = (struct scope *)self;
    return Py_BuildValue("O(O)", openers[scope->is_phase], scope->text);
}

static PyObject *describe(PyObject *self)
{
    const struct scope *scope = (struct scope *)self;
    return PyUnicode_FromFormat("lapwing.%s(%R)", scope->is_phase ? "phase" : "scope", scope->text);
}

/* A frame's variables may hold the scope whose block holds that frame. Clearing the frame is enough
 * to end such a cycle. */
static int traverse_scope(PyObject *self, visitproc visit, void *arg)
{
    const struct scope *scope = (struct scope *)self;
    Py_VISIT(scope_type);
    Py_VISIT(scope->text);
    for (size_t i = 0; i < scope->blocks.used; i++)
        if (!scope->blocks.list[i].is_taken && scope->blocks.list[i].call)
            Py_VISIT(calls_kept_frame(scope->blocks.list[i].call));
    return 0;
}

static void free_scope(PyObject *self)
{
    struct scope *scope = (struct scope *)self;
    PyObject_GC_UnTrack(self);
    while (scope->blocks.used)
        close_block(blocks_take(&scope->blocks, NULL));
    blocks_free(&scope->blocks);
    Py_DECREF(scope->text);
    PyObject_GC_Del(self);
    Py_DECREF(scope_type);
}

/* Of a scope that a decorator has opened for one call. Null if that is not recorded. */
static struct call *call_of(PyObject *object)
{
    const struct scope *scope = (struct scope *)object;
    return Py_IS_TYPE(object, (PyTypeObject *)scope_type) && scope->blocks.used
               ? scope->blocks.list->call
               : NULL;
}

static PyObject *suspend(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *scope;
    int is_idle;
    if (!PyArg_ParseTuple(arguments, "Op", &scope, &is_idle))
        return NULL;
    return !call_of(scope) || calls_suspend(call_of(scope), is_idle) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *resume(PyObject *module, PyObject *scope)
{
    (void)module;
    return !call_of(scope) || calls_resume(call_of(scope)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *hand_over(PyObject *module, PyObject *scope)
{
    (void)module;
    return !call_of(scope) || calls_hand_over(call_of(scope)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *join_consumer(PyObject *module, PyObject *scope)
{
    (void)module;
    return !call_of(scope) || calls_join_consumer(call_of(scope)) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *set_counter(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *text;
    double value;
    if (!PyArg_ParseTuple(arguments, "Ud:counter", &text, &value))
        return NULL;
    struct scope *scope = (struct scope *)scope_of(text, false);
    bool has_name = scope && (scope->has_name || find_name(scope));
    if (has_name)
        lapwing_counter_set(scope->name, value);
    Py_XDECREF((PyObject *)scope);
    return has_name ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef scope_functions[] = {
    {"suspend", suspend, METH_VARARGS, NULL},
    {"resume", resume, METH_O, NULL},
    {"hand_over", hand_over, METH_O, NULL},
    {"join_consumer", join_consumer, METH_O, NULL},
    {"counter", set_counter, METH_VARARGS,
     "counter(name, value, /)\n--\n\nRecords the current value of a quantity."},
    {0}};

bool scopes_start(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"scope", open_scope, METH_O,
         "scope(name, /)\n--\n\nTimes a `with` block, or each call of a decorated function."},
        {"phase", open_phase, METH_O,
         "phase(name, /)\n--\n\nA scope that also measures CPU and peak memory."},
        {0}};
    static PyMethodDef methods[] = {{"__enter__", enter, METH_NOARGS, NULL},
                                    {"__exit__", AS_METHOD(leave), METH_FASTCALL, NULL},
                                    {"__reduce__", reduce, METH_NOARGS, NULL},
                                    {0}};
    static PyType_Slot slots[] = {{Py_tp_doc, "What lapwing.scope and lapwing.phase return."},
                                  {Py_tp_methods, methods},
                                  {Py_tp_getattro, get_attribute},
                                  {Py_tp_call, call_scope},
                                  {Py_tp_repr, describe},
                                  {Py_tp_traverse, traverse_scope},
                                  {Py_tp_dealloc, free_scope},
                                  {0}};
    static PyType_Spec spec = {"lapwing.Scope", sizeof(struct scope), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC |
                                   Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
                               slots};
    return (scope_type = PyType_FromSpec(&spec)) &&
           PyModule_AddObjectRef(module, "Scope", scope_type) == 0 &&
           PyModule_AddFunctions(module, functions) == 0 &&
           (openers[0] = PyObject_GetAttrString(module, "scope")) &&
           (openers[1] = PyObject_GetAttrString(module, "phase"));
}
