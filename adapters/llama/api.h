/* Finding and loading llama.cpp and its backends. */
#ifndef LW_LLAMA_API_H
#define LW_LLAMA_API_H

#include "abi.h"

#include "worker/runtime.h"

#define LW_LLAMA_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);

struct lw_llama_api {
    LW_LLAMA_CALLS(LW_LLAMA_MEMBER)
    LW_LLAMA_LATER_CALLS(LW_LLAMA_MEMBER)
    LW_LLAMA_LATEST_CALLS(LW_LLAMA_MEMBER)
    LW_LLAMA_CPU_CALLS(LW_LLAMA_MEMBER)
};

extern struct lw_llama_api api;

/* `path` is the library, a folder that holds it, or null to search. */
bool api_load(const char *path, int threads, struct runtime_facts *facts);

/* Their descriptions. Empty if the build has no backend for one, or the machine has none. */
struct text api_gpus(void);

/* Those of backends such as BLAS, which take over a prompt's large products. */
struct text api_cpu_helpers(void);

#endif
