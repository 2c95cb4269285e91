#include "worker/library.h"

#include "worker/places.h"
#include "worker/status.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Libraries are never unloaded: the runtime's destructors must run at exit. */
static bool try_library(const struct library_search *search, const char *path, struct text *why)
{
    *why = (struct text){0};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        text_add(why, "%s", dlerror());
    return library && search->accept(library, path, why);
}

struct attempt {
    const struct library_search *search;
    struct text *why;
};

static bool try_file(const char *path, void *context)
{
    const struct attempt *attempt = context;
    return access(path, F_OK) == 0 && try_library(attempt->search, path, attempt->why);
}

/* `why` is left with the fault of the last file that was there but could not be used. */
static bool try_usual_places(const struct library_search *search, struct text *why)
{
    struct text absent;
    for (const char *const *name = search->names; *name; name++)
        if (try_library(search, *name, &absent))
            return true;
    struct attempt attempt = {search, why};
    const struct places places = {search->in_prefix, search->in_packages, try_file, &attempt};
    return places_try_usual(&places) || places_try_prefix(&places, search->prefix) ||
           (search->found_at_build && try_file(search->found_at_build, &attempt)) ||
           places_try_pythons(&places);
}

static bool load_named(const struct library_search *search, const char *path)
{
    /* Given a bare name, dlopen would not look in the current folder. */
    struct text file = {0};
    struct text why;
    text_add(&file, "./%s", path);
    return try_library(search, strchr(path, '/') ? path : file.bytes, &why) ||
           STATUS_FAIL("cannot use --runtime-lib: %s; %s", why.bytes, search->which_file);
}

static bool load_any(const struct library_search *search)
{
    struct text why = {0};
    return try_usual_places(search, &why) ||
           STATUS_FAIL("found no usable %s%s%s%s: %s", runtime.name, why.length ? " (" : "",
                       why.bytes, why.length ? ")" : "", search->how_to_install);
}

bool library_load(const struct library_search *search, const char *path)
{
    return path ? load_named(search, path) : load_any(search);
}

const char *library_find_calls(void *library, const struct library_call *calls, size_t count)
{
    const char *lacking = NULL;
    for (size_t i = 0; i < count; i++) {
        void *symbol = dlsym(library, calls[i].name);
        memcpy(calls[i].pointer, (const void *)&symbol, sizeof symbol);
        if (!symbol && !lacking)
            lacking = calls[i].name;
    }
    return lacking;
}

void library_locate(const void *address, struct runtime_facts *facts)
{
    Dl_info library;
    if (!dladdr(address, &library) || !realpath(library.dli_fname, facts->library))
        *facts->library = '\0';
}
