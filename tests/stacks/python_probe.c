/* Lets a Python program read its own frames as a sample would, through ctypes. */
#include "adapters/stacks/capture/python_frames.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

uint64_t probe_thread(uint32_t minor, uint64_t pthread, uint64_t hint);
size_t probe_frames(uint32_t minor, struct python_frame *frames, size_t most, bool *is_cut);
bool probe_code(uint32_t minor, uint64_t address, struct python_code *code, size_t room);
void probe_call(void (*function)(uint64_t native_frame));

static bool read_own(struct target_memory *memory, uint64_t address, void *to, size_t bytes)
{
    (void)memory;
    struct iovec local = {to, bytes}, remote = {(void *)address, bytes};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)bytes;
}

static struct target_memory own = {read_own};

static struct python_runtime find_runtime(uint32_t minor)
{
    return (struct python_runtime){.minor = minor,
                                   .state = (uint64_t)dlsym(RTLD_DEFAULT, "_PyRuntime"),
                                   .code_type = (uint64_t)dlsym(RTLD_DEFAULT, "PyCode_Type")};
}

uint64_t probe_thread(uint32_t minor, uint64_t pthread, uint64_t hint)
{
    struct python_runtime runtime = find_runtime(minor);
    return python_find_thread(&own, &runtime, pthread, hint);
}

size_t probe_frames(uint32_t minor, struct python_frame *frames, size_t most, bool *is_cut)
{
    struct python_runtime runtime = find_runtime(minor);
    uint64_t state = python_find_thread(&own, &runtime, pthread_self(), 0);
    return python_read_frames(&own, &runtime, state, frames, most, is_cut);
}

bool probe_code(uint32_t minor, uint64_t address, struct python_code *code, size_t room)
{
    struct python_runtime runtime = find_runtime(minor);
    return python_read_code(&own, &runtime, address, code, room);
}

void probe_call(void (*function)(uint64_t native_frame))
{
    volatile char local = 0;
    function((uint64_t)&local);
    (void)local;
}
