#include "os/os.h"

#include <dlfcn.h>
#include <string.h>

/* Each failure is taken from dlerror, so that the host does not find it there as its own. */

void *lw_os_library_load(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        dlerror();
    return library;
}

lw_os_function lw_os_library_find(void *library, const char *symbol)
{
    void *address = dlsym(library, symbol);
    if (!address)
        dlerror();
    lw_os_function function;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}
