/* Plain functions for what C does with macros, so that other languages can call them. They record
 * to the same trees. Like the macros, they cannot fail and need no initialisation. */
#ifndef LAPWING_BINDING_H
#define LAPWING_BINDING_H

#include <lapwing/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Good on every thread for the life of the process, through forks and resets. */
typedef struct lapwing_name lapwing_name;

/* Equal texts give one name. Past LAPWING_MAX_NAMES, so do alike ones. Null if recording is off or
 * full, and every call accepts that. */
LAPWING_OPTIONAL_API const lapwing_name *lapwing_name_get(const char *text);

/* The two ends of LAPWING_SCOPE. The token is 0 if nothing was opened, and may still be passed. */
LAPWING_OPTIONAL_API uint32_t lapwing_scope_enter(const lapwing_name *name);
LAPWING_OPTIONAL_API void lapwing_scope_exit(uint32_t token);

LAPWING_OPTIONAL_API void lapwing_counter_set(const lapwing_name *name, double value);

/* Records a fact about the run, such as ("model", "resnet50"). The last value of a key wins. */
LAPWING_OPTIONAL_API void lapwing_fact_set(const char *key, const char *value);

/* One run of a phase. Runs may overlap, and any thread may end one, once. It opens no scope: to
 * show it in the tree as LAPWING_PHASE does, open a scope or a call of that name inside it. */
typedef struct lapwing_phase lapwing_phase;

LAPWING_OPTIONAL_API lapwing_phase *lapwing_phase_begin(const lapwing_name *name);
LAPWING_OPTIONAL_API void lapwing_phase_end(lapwing_phase *phase);

/* A scope that can be suspended, as in a coroutine. It keeps its own time and parent, however many
 * others take turns with it. It may be moved, and used by one thread at a time. */
typedef struct lapwing_call {
    uint64_t state_[12];
} lapwing_call;

/* Begins a call in the innermost scope, and switches to it. Returns false if it is not recorded. */
LAPWING_OPTIONAL_API bool lapwing_call_begin(lapwing_call *call, const lapwing_name *name);

/* Takes this thread out of the call that it is in, and puts its next scopes inside `call`. With
 * null, they go where they went before it was in any. Call it as a task stops and as it goes on. */
LAPWING_OPTIONAL_API void lapwing_call_switch(const lapwing_call *call);

/* For a call that stands idle between its turns, as a generator does. Call it as each turn ends and
 * begins, with all its idle time so far. A turn then counts at once, on the thread that ran it. */
LAPWING_OPTIONAL_API void lapwing_call_turn(lapwing_call *call, int64_t idle_ns);

/* Counts the time since its beginning, less `idle_ns`. If this thread is in the call, it is then in
 * none. A second end does nothing. */
LAPWING_OPTIONAL_API void lapwing_call_end(lapwing_call *call, int64_t idle_ns);

/* The same, for a call that has outlasted the `count` innermost calls around it. `since_ns` says
 * how long ago each of those ended, innermost first. Ended scopes need no mention. A call with idle
 * time is taken to have run inside whatever resumed it, and so outlasts nothing. */
LAPWING_OPTIONAL_API void lapwing_call_end_late(lapwing_call *call, int64_t idle_ns,
                                                const int64_t *since_ns, size_t count);

/* If the innermost scope is not on the path of the call's parent, ends the call and begins it anew
 * there. Returns whether it did. */
LAPWING_OPTIONAL_API bool lapwing_call_move(lapwing_call *call, int64_t idle_ns);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API const lapwing_name *lapwing_name_get(const char *text)
{ return (void)text, LAPWING_NULL_; }
LAPWING_OPTIONAL_API uint32_t lapwing_scope_enter(const lapwing_name *name)
{ return (void)name, 0; }
LAPWING_OPTIONAL_API void lapwing_scope_exit(uint32_t token) { (void)token; }
LAPWING_OPTIONAL_API void lapwing_counter_set(const lapwing_name *name, double value)
{ (void)name, (void)value; }
LAPWING_OPTIONAL_API void lapwing_fact_set(const char *key, const char *value)
{ (void)key, (void)value; }
LAPWING_OPTIONAL_API lapwing_phase *lapwing_phase_begin(const lapwing_name *name)
{ return (void)name, LAPWING_NULL_; }
LAPWING_OPTIONAL_API void lapwing_phase_end(lapwing_phase *phase) { (void)phase; }
LAPWING_OPTIONAL_API bool lapwing_call_begin(lapwing_call *call, const lapwing_name *name)
{ return (void)call, (void)name, false; }
LAPWING_OPTIONAL_API void lapwing_call_switch(const lapwing_call *call) { (void)call; }
LAPWING_OPTIONAL_API void lapwing_call_turn(lapwing_call *call, int64_t idle_ns)
{ (void)call, (void)idle_ns; }
LAPWING_OPTIONAL_API void lapwing_call_end(lapwing_call *call, int64_t idle_ns)
{ (void)call, (void)idle_ns; }
LAPWING_OPTIONAL_API void lapwing_call_end_late(lapwing_call *call, int64_t idle_ns,
                                                const int64_t *since_ns, size_t count)
{ (void)call, (void)idle_ns, (void)since_ns, (void)count; }
LAPWING_OPTIONAL_API bool lapwing_call_move(lapwing_call *call, int64_t idle_ns)
{ return (void)call, (void)idle_ns, false; }
/* clang-format on */
#endif

#ifdef __cplusplus
}
#endif

#endif
