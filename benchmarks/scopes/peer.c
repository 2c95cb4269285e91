#include "peer.h"

#include <dlfcn.h>
#include <err.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

const char *bench_peer_module(const struct bench_case *row)
{
    return row->recorder == BENCH_TRACY ? BENCH_BUILT "/tracy.so" : BENCH_BUILT "/lttng.so";
}

static void require_only_loopback(void)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        err(BENCH_FAILED, "cannot list the network interfaces");
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
        if ((each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
            errx(BENCH_FAILED, "a peer runs only in isolated.sh, and %s is up", each->ifa_name);
    freeifaddrs(interfaces);
}

static void find_function(void *module, const char *name, void *function)
{
    void *symbol = module ? dlsym(module, name) : NULL;
    if (!symbol)
        errx(BENCH_FAILED, "%s", dlerror());
    memcpy(function, &symbol, sizeof symbol);
}

struct bench_peer bench_peer_load(const struct bench_case *row)
{
    require_only_loopback();
    void *module = dlopen(bench_peer_module(row), RTLD_NOW);
    struct bench_peer peer;
    find_function(module, row->peer_workload, &peer.workload);
    find_function(module, "bench_peer_start", &peer.start);
    find_function(module, "bench_peer_finish", &peer.finish);
    return peer;
}
