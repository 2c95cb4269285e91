/* Finding and loading a runtime's shared library, so that Lapwing builds and runs without it. */
#ifndef LW_WORKER_LIBRARY_H
#define LW_WORKER_LIBRARY_H

#include "worker/runtime.h"

/* Both lists end in null. */
struct library_search {
    const char *const *names;    /* For the system's own search. */
    const char *const *patterns; /* Then under the active environment, /usr/local and `prefix`. */
    const char *prefix;
    const char *last_resort; /* A path, or null. */
    const char *which_file;  /* Advice on what --runtime-lib takes. */
    const char *how_to_install;
    /* Looks up the calls. If the library will not do, it adds the reason to `why`. */
    bool (*accept)(void *library, const char *path, struct text *why);
};

/* Loads `path`, or if that is null the first usable copy. It stays loaded. */
bool library_load(const struct library_search *search, const char *path);

/* Notes the file of the library that holds `address`. */
void library_locate(const void *address, struct runtime_facts *facts);

#endif
