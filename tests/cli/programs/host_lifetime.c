/* Scopes from before Lapwing's constructors to after its destructors, while a thread runs on. */
#include "host.h"

#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"

static atomic_long rounds;

__attribute__((constructor(1))) static void first(void)
{
    call("first");
}

__attribute__((constructor)) static void constructor(void)
{
    LAPWING_PHASE("constructor");
}

static void at_exit(void)
{
    call("atexit");
}

__attribute__((destructor(1))) static void last(void)
{
    for (long seen = rounds; rounds < seen + 100;)
        usleep(100);
    call("last");
    capture();
}

static void *run_on(void *unused)
{
    for (;; rounds++)
        call("running");
    return unused;
}

int main(void)
{
    atexit(at_exit);
    start_fast_monitor();
    start_thread(run_on);
    return 0;
}
