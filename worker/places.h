/* Where a runtime may be installed, with the user's likeliest wish first. */
#ifndef LW_WORKER_PLACES_H
#define LW_WORKER_PLACES_H

#include <stdbool.h>

/* Either name is a pattern, or several with spaces between them: of a path under a prefix, or under
 * a folder of Python packages. */
struct places {
    const char *in_prefix, *in_packages;
    bool (*try_file)(const char *path, void *context); /* True ends the search. */
    void *context;
};

bool places_try_packages(const struct places *places, const char *folder);
bool places_try_prefix(const struct places *places, const char *prefix);

/* The environment that Lapwing was installed in, those that are active or on PATH, the user's own
 * packages and the system's. */
bool places_try_usual(const struct places *places);

/* The folders that python3 imports from. It runs that program, and so finds what no path shows, as
 * behind pyenv's shims. */
bool places_try_pythons(const struct places *places);

#endif
