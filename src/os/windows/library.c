#include "os/os.h"
#include "os/windows/win32.h"

/* Drivers put their libraries in the system's folder, where no user can plant another. */
void *lw_os_library_load(const char *name)
{
    LW_KEEP_LAST_ERROR;
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

lw_os_function lw_os_library_find(void *library, const char *symbol)
{
    LW_KEEP_LAST_ERROR;
    return (lw_os_function)GetProcAddress(library, symbol);
}

/* Threads run this library's code when they exit, which may be after a FreeLibrary. */
__attribute__((constructor(101))) static void stay_loaded(void)
{
    static const char inside_this_module;
    HMODULE module;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       &inside_this_module, &module);
}
