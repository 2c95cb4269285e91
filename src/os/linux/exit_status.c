#include "os/os.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <link.h>
#include <sys/auxv.h>

/* The linker defines these for the module that this file is in. A static program has no _DYNAMIC.
 */
#pragma weak _DYNAMIC
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

/* Unlike atexit's, the handlers of on_exit outlive a plugin that is unloaded. */
static bool stays_loaded(void)
{
    if (!&__ehdr_start)
        return false;
    if ((uintptr_t)&__ehdr_start + __ehdr_start.e_phoff == getauxval(AT_PHDR))
        return true;
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_FLAGS_1)
            return entry->d_un.d_val & DF_1_NODELETE;
    return false;
}

void lw_os_watch_exit(void (*handler)(int status, void *unused))
{
    if (stays_loaded())
        on_exit(handler, NULL);
}
#else
void lw_os_watch_exit(void (*handler)(int status, void *unused))
{
    (void)handler;
}
#endif
