/* Finding and loading a runtime's shared library, so that Lapwing builds and runs without it. */
#ifndef LW_WORKER_LIBRARY_H
#define LW_WORKER_LIBRARY_H

#include "worker/runtime.h"

struct library_search {
    const char *const *names;            /* For the system's own search. It ends in null. */
    const char *in_prefix, *in_packages; /* Then, as in worker/places.h. */
    const char *prefix;                  /* Where its maker's archive is usually unpacked. */
    const char *found_at_build;          /* A path, or null. */
    const char *which_file;              /* Advice on what --runtime-lib takes. */
    const char *how_to_install;
    /* Looks up the calls. If the library will not do, it adds the reason to `why`. */
    bool (*accept)(void *library, const char *path, struct text *why);
};

/* Loads `path`, or if that is null the first usable copy. It stays loaded. A failure is one line
 * that says how to get the library. */
bool library_load(const struct library_search *search, const char *path);

/* A call's name, and the function pointer that is to hold its address. */
struct library_call {
    const char *name;
    void *pointer;
};

/* Sets every pointer, to null for a call that the library lacks. Gives the first such call's name,
 * or null. */
const char *library_find_calls(void *library, const struct library_call *calls, size_t count);

/* Notes the file of the library that holds `address`. */
void library_locate(const void *address, struct runtime_facts *facts);

#endif
