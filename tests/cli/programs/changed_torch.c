/* Stands in for a later libtorch_cpu.so, whose private hook has changed in the way that FAULT says.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static int go_wrong(void)
{
    const char *fault = getenv("FAULT");
    if (fault && strcmp(fault, "crash") == 0)
        raise(SIGSEGV);
    if (fault && strcmp(fault, "abort") == 0)
        abort();
    return 0;
}

#define EXPORT(name, symbol)        \
    int name(void) __asm__(symbol); \
    int name(void)                  \
    {                               \
        return go_wrong();          \
    }

EXPORT(add_global, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE")
EXPORT(add_own, "_ZN2at22addThreadLocalCallbackENS_22RecordFunctionCallbackE")
EXPORT(remove_one, "_ZN2at14removeCallbackEm")
EXPORT(is_async, "_ZNK2at14RecordFunction7isAsyncEv")
EXPORT(gradients, "_ZN3c108GradMode10is_enabledEv")
EXPORT(make, "aoti_torch_scalar_to_tensor_float32")
EXPORT(copy, "aoti_torch_clone")
EXPORT(drop, "aoti_torch_delete_tensor_object")
#ifndef RENAMED
EXPORT(name_of, "_ZNK2at14RecordFunction4nameEv")
#endif
