#include "calls.h"

#include "module.h"

#include <stddef.h>

enum {
    FRAME_BITS = 14,
    /* Tasks that each start the next before they end would make a path without end. */
    MOST_ENDED_ANCESTORS = 3,
    MOST_OUTLASTED_CALLS = 256
};

struct ring {
    struct ring *next, *previous;
};

struct call {
    PyObject ob_base;
    lapwing_call recorded;
    const PyObject *frame; /* Only compared. Null once it has ended. */
    PyObject *kept_frame;  /* A reference to it, so that no other gets its address. Or null. */
    enum frame_kind kind;
    unsigned long thread;
    struct call *same_slot;
    /* These three are references, or null. */
    struct call *parent;
    struct call *hidden; /* What the context's variable held before this. */
    struct call *pacer;  /* The decorated generator whose idle time is this call's too. */
    struct ring paced, among_paced; /* The open blocks in generators that it paces, oldest first. */
    bool is_decorated, is_suspended, is_handed_over;
    int64_t idle_ns, idle_since_ns, ended_ns;
    int64_t earlier_idle_ns; /* Its own or its pacer's, from before `recorded` began. */
};

size_t calls_in_play;
static size_t open_calls;
static struct call *by_frame[1 << FRAME_BITS]; /* Newest first. */
static _Thread_local bool is_in_call;
static PyObject *call_type, *get_variable, *set_variable, *get_loop_hooks;

static struct call *hold(struct call *call)
{
    return (struct call *)Py_XNewRef((PyObject *)call);
}

static void drop(struct call *call)
{
    Py_XDECREF((PyObject *)call);
}

static void free_call(PyObject *self)
{
    struct call *call = (struct call *)self;
    drop(call->parent);
    drop(call->hidden);
    drop(call->pacer);
    PyObject_Free(self);
    Py_DECREF(call_type);
}

static void note_switch(bool is_now_in_call)
{
    calls_in_play = calls_in_play + is_now_in_call - is_in_call;
    is_in_call = is_now_in_call;
}

static void switch_to(const struct call *call)
{
    if (call || is_in_call)
        lapwing_call_switch(call ? &call->recorded : NULL);
    note_switch(call != NULL);
}

static struct call *innermost_in(const PyObject *frame)
{
    struct call *call = by_frame[slot_of(frame, FRAME_BITS)];
    while (call && (call->frame != frame || call->is_suspended))
        call = call->same_slot;
    return call;
}

/* The call is borrowed, since a frame that is running cannot end it meanwhile. */
static bool find_running(PyObject *frame, struct call **found)
{
    *found = NULL;
    while (frame && open_calls && !(*found = innermost_in(frame)))
        if (!frames_find_caller(frame, &frame))
            return false;
    return true;
}

static bool follow_from(PyObject *frame)
{
    struct call *running;
    if (!find_running(frame, &running))
        return false;
    switch_to(running);
    return true;
}

bool calls_follow(void)
{
    return follow_from((PyObject *)PyEval_GetFrame());
}

static struct call *first_open(struct call *call)
{
    while (call && !call->frame)
        call = call->hidden;
    return call;
}

/* The innermost open call that this context has. A thread has a tree of its own, so it inherits
 * none from another. The call is borrowed from the context. */
static bool find_inherited(struct call **found)
{
    PyObject *value = PyObject_CallFunctionObjArgs(get_variable, Py_None, NULL);
    if (!value)
        return false;
    struct call *call = Py_IS_TYPE(value, (PyTypeObject *)call_type) ? (struct call *)value : NULL;
    Py_DECREF(value);
    call = first_open(call);
    *found = call && call->thread == PyThread_get_thread_ident() ? call : NULL;
    return true;
}

static bool put_in_context(struct call *call)
{
    PyObject *token =
        PyObject_CallFunctionObjArgs(set_variable, call ? (PyObject *)call : Py_None, NULL);
    Py_XDECREF(token);
    return token != NULL;
}

/* Makes it the parent of the tasks that this context creates. Without an event loop there are no
 * tasks, and coroutines that take turns share one context. Every loop sets these hooks. */
static bool bequeath(struct call *call)
{
    PyObject *hooks = PyObject_CallNoArgs(get_loop_hooks);
    if (!hooks)
        return false;
    bool has_loop = PyTuple_GetItem(hooks, 0) != Py_None;
    Py_DECREF(hooks);
    struct call *hidden, *earlier = call->hidden;
    if (!has_loop)
        return true;
    if (!find_inherited(&hidden))
        return false;
    for (const struct call *at = hidden; at; at = at->hidden)
        if (at == call) /* Its own task may have resumed it. */
            return true;
    call->hidden = hold(hidden);
    drop(earlier);
    return put_in_context(call);
}

static bool lies_under(const struct call *call, const struct call *ancestor)
{
    while (call && call != ancestor)
        call = call->parent;
    return call == ancestor;
}

static struct call *without_ended_chain(struct call *call)
{
    struct call *outermost_ended = NULL;
    size_t ended = 0;
    for (struct call *at = call; at; at = at->parent) {
        ended += !at->frame;
        outermost_ended = at->frame ? outermost_ended : at;
    }
    return ended > MOST_ENDED_ANCESTORS ? outermost_ended->parent : call;
}

struct place {
    struct call *running, *parent; /* Borrowed. They differ in a task that has no call yet. */
};

/* A running call that is around the inherited one is outside the event loop. */
static bool find_place(struct place *place)
{
    struct call *inherited;
    if (!find_running((PyObject *)PyEval_GetFrame(), &place->running) ||
        !find_inherited(&inherited))
        return false;
    place->parent = place->running;
    if (inherited && inherited != place->running && lies_under(inherited, place->running))
        place->parent = without_ended_chain(inherited);
    return true;
}

bool calls_enter_scope(const lapwing_name *name, uint32_t *token)
{
    struct place place;
    if (!find_place(&place))
        return false;
    switch_to(place.parent);
    *token = lapwing_scope_enter(name);
    if (place.parent != place.running) /* Nothing would say when this task stops. */
        switch_to(NULL);
    return true;
}

static int64_t idle_ns_of(const struct call *call)
{
    return call->idle_ns + (call->idle_since_ns ? lapwing_now_ns() - call->idle_since_ns : 0);
}

static const struct call *idler_of(const struct call *call)
{
    return call->pacer && !call->is_decorated ? call->pacer : call;
}

static void join_ring(struct ring *ring, struct ring *member)
{
    *member = (struct ring){ring, ring->previous};
    ring->previous = ring->previous->next = member;
}

static void leave_ring(struct ring *member)
{
    member->previous->next = member->next;
    member->next->previous = member->previous;
    *member = (struct ring){member, member};
}

static struct call *paced_at(struct ring *member)
{
    return (void *)((char *)member - offsetof(struct call, among_paced));
}

static void list(struct call *call, struct owner owner, struct place place)
{
    struct call **slot = &by_frame[slot_of(owner.frame, FRAME_BITS)];
    call->frame = owner.frame;
    call->kept_frame = frames_keep(owner);
    call->kind = owner.kind;
    call->thread = PyThread_get_thread_ident();
    call->same_slot = *slot;
    *slot = call;
    open_calls++;
    calls_in_play++;
    call->parent = hold(place.parent);
    if (place.running && place.running == place.parent)
        call->pacer = hold(place.running->is_decorated ? place.running : place.running->pacer);
    call->earlier_idle_ns = idle_ns_of(idler_of(call));
    call->paced = (struct ring){&call->paced, &call->paced};
    call->among_paced = (struct ring){&call->among_paced, &call->among_paced};
    if (call->pacer && call->kind != FRAME_COROUTINE)
        join_ring(&call->pacer->paced, &call->among_paced);
}

bool calls_begin(const lapwing_name *name, struct owner owner, struct call **begun)
{
    struct place place;
    struct call *call = (struct call *)PyType_GenericAlloc((PyTypeObject *)call_type, 0);
    if (!call || (owner.kind != FRAME_GREEN && !frames_watch(owner.frame)) || !find_place(&place)) {
        drop(call);
        return false;
    }
    switch_to(place.parent);
    if (!lapwing_call_begin(&call->recorded, name)) {
        switch_to(place.running);
        drop(call);
        return true;
    }
    note_switch(true);
    list(call, owner, place);
    if (owner.kind == FRAME_COROUTINE && !bequeath(call)) {
        calls_end(call);
        return false;
    }
    *begun = call;
    return true;
}

/* A block that has outlasted its pacer has its whole time, as others do. */
static void record_end(struct call *call)
{
    const struct call *idler = idler_of(call);
    int64_t since_ns[MOST_OUTLASTED_CALLS];
    size_t count = 0;
    call->ended_ns = lapwing_now_ns();
    for (const struct call *at = call->parent; at && !at->frame && count < MOST_OUTLASTED_CALLS;
         at = at->parent)
        since_ns[count++] = call->ended_ns - at->ended_ns;
    lapwing_call_end_late(&call->recorded,
                          idler->frame ? idle_ns_of(idler) - call->earlier_idle_ns : 0,
                          count ? since_ns : NULL, count);
}

void calls_end(struct call *call)
{
    record_end(call);
    leave_ring(&call->among_paced);
    struct call **link = &by_frame[slot_of(call->frame, FRAME_BITS)];
    while (*link != call)
        link = &(*link)->same_slot;
    *link = call->same_slot;
    call->frame = NULL;
    open_calls--;
    calls_in_play--;
    struct call *hidden = call->hidden; /* A context may keep this call for long. */
    call->hidden = hold(first_open(hidden));
    drop(hidden);
    Py_CLEAR(call->kept_frame);
    drop(call);
}

static bool move_under(struct call *call, const struct call *parent)
{
    int64_t idle_ns = idle_ns_of(idler_of(call));
    switch_to(parent);
    if (!lapwing_call_move(&call->recorded, idle_ns - call->earlier_idle_ns))
        return false;
    note_switch(true);
    call->earlier_idle_ns = idle_ns_of(idler_of(call));
    return true;
}

/* A consumer that the generator itself began cannot also be its parent. */
bool calls_join_consumer(struct call *call)
{
    struct place place;
    if (!find_place(&place))
        return false;
    if (lies_under(place.parent, call))
        return true;
    struct call *earlier = call->parent;
    call->parent = hold(place.parent);
    drop(earlier);
    if (!move_under(call, call->parent))
        return true;
    for (struct ring *at = call->paced.next; at != &call->paced; at = at->next)
        if (!paced_at(at)->is_decorated)
            move_under(paced_at(at), paced_at(at)->parent);
    return true;
}

static void note_turn(struct call *call)
{
    lapwing_call_turn(&call->recorded, call->idle_ns - call->earlier_idle_ns);
    for (struct ring *at = call->paced.next; at != &call->paced; at = at->next)
        if (!paced_at(at)->is_decorated)
            lapwing_call_turn(&paced_at(at)->recorded,
                              call->idle_ns - paced_at(at)->earlier_idle_ns);
}

/* An async generator shares its consumer's context, and so is in that only while it has a turn. */
bool calls_suspend(struct call *call, bool is_idle)
{
    call->is_suspended = true;
    if (is_idle)
        note_turn(call);
    call->idle_since_ns = is_idle ? lapwing_now_ns() : 0;
    if (is_idle && call->kind == FRAME_ASYNC_GENERATOR && !put_in_context(call->hidden))
        return false;
    return calls_follow();
}

bool calls_hand_over(struct call *call)
{
    struct call *inherited;
    call->is_handed_over = true;
    return find_inherited(&inherited) && (inherited != call || put_in_context(call->hidden));
}

bool calls_resume(struct call *call)
{
    bool has_new_turn = call->idle_since_ns || !call->is_decorated;
    bool has_new_context =
        call->is_handed_over || (has_new_turn && call->kind == FRAME_ASYNC_GENERATOR);
    call->is_handed_over = false;
    if (!call->is_decorated)
        call->earlier_idle_ns = 0;
    call->is_decorated = true;
    call->is_suspended = false;
    call->idle_ns = idle_ns_of(call);
    if (call->idle_since_ns)
        note_turn(call);
    call->idle_since_ns = 0;
    switch_to(call);
    return !has_new_context || bequeath(call);
}

PyObject *calls_kept_frame(const struct call *call)
{
    return call->kept_frame;
}

static PyObject *on_resume(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module, (void)arguments, (void)count;
    const struct call *call = open_calls ? innermost_in((PyObject *)PyEval_GetFrame()) : NULL;
    if (call)
        switch_to(call);
    return Py_NewRef(Py_None);
}

static PyObject *on_yield(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    (void)module, (void)arguments, (void)count;
    PyObject *frame = open_calls ? (PyObject *)PyEval_GetFrame() : NULL, *caller = NULL;
    if (!frame || !innermost_in(frame))
        return Py_NewRef(Py_None);
    if (open_calls > 1 && !frames_find_caller(frame, &caller))
        return NULL;
    return follow_from(caller) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef call_functions[] = {{"on_resume", AS_METHOD(on_resume), METH_FASTCALL, NULL},
                                {"on_yield", AS_METHOD(on_yield), METH_FASTCALL, NULL},
                                {0}};

bool calls_start(void)
{
    static PyType_Slot slots[] = {{Py_tp_dealloc, free_call}, {0}};
    static PyType_Spec spec = {"lapwing._native.Call", sizeof(struct call), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    PyObject *module = PyImport_ImportModule("contextvars");
    PyObject *variable = module ? PyObject_CallMethod(module, "ContextVar", "s", "lapwing") : NULL;
    bool is_ready = variable && (get_variable = PyObject_GetAttrString(variable, "get")) &&
                    (set_variable = PyObject_GetAttrString(variable, "set")) &&
                    (call_type = PyType_FromSpec(&spec));
    get_loop_hooks = Py_XNewRef(PySys_GetObject("get_asyncgen_hooks"));
    Py_XDECREF(module);
    Py_XDECREF(variable);
    return is_ready;
}
