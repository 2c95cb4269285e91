#include "abi.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#define LIBRARY "libtorch_cpu.so"

struct torch_calls torch_calls;

const char *torch_calls_find(void)
{
    static const struct {
        const char *symbol;
        void *call;
    } wanted[] = {
        {"_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE",
         &torch_calls.add_global_callback},
        {"_ZN2at22addThreadLocalCallbackENS_22RecordFunctionCallbackE",
         &torch_calls.add_thread_callback},
        {"_ZN2at14removeCallbackEm", &torch_calls.remove_callback},
        {"_ZNK2at14RecordFunction4nameEv", &torch_calls.name},
        {"_ZNK2at14RecordFunction7isAsyncEv", &torch_calls.is_async},
        {"_ZN3c108GradMode10is_enabledEv", &torch_calls.records_gradients},
        {"aoti_torch_scalar_to_tensor_float32", &torch_calls.make_tensor},
        {"aoti_torch_clone", &torch_calls.clone_tensor},
        {"aoti_torch_delete_tensor_object", &torch_calls.free_tensor},
    };
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return LIBRARY;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        void *address = dlsym(library, wanted[i].symbol);
        if (!address)
            return wanted[i].symbol;
        memcpy(wanted[i].call, &address, sizeof address);
    }
    return NULL;
}
