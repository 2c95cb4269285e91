/* A look-up takes the loader's lock. A handler, the child of a fork, or a thread that a library's
 * constructor waits for could hang on that, so all are made at the start. */
#include "adapters/stacks/agent.h"

#include <dlfcn.h>
#include <string.h>

#define NAME_OF(name) #name,

agent_function agent_next(enum agent_wrapped number)
{
    static const char *const names[] = {AGENT_WRAPPED(NAME_OF)};
    static void *addresses[WRAPPED_COUNT];
    void *address = LW_LOAD(addresses[number]);
    if (!address)
        LW_STORE(addresses[number], address = dlsym(RTLD_NEXT, names[number]));
    agent_function function;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

void agent_find_wrapped(void)
{
    for (enum agent_wrapped number = 0; number < WRAPPED_COUNT; number++)
        if (!agent_next(number))
            dlerror();
}
