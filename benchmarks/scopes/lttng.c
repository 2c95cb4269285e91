/* A scope as two of LTTng's tracepoints. lttng_session.sh records them. */
#define _LGPL_SOURCE /* Its fastest form, with the locking inline. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"
#include "peer.h"

#include <err.h>

/* Out of line, so that a site has as little code to fetch as Lapwing's has. */
static __attribute__((noinline)) uint16_t begin_scope(uint16_t site)
{
    lttng_ust_tracepoint(bench, begin, site);
    return site;
}

static __attribute__((noinline)) void end_scope(const uint16_t *site)
{
    (void)site;
    lttng_ust_tracepoint(bench, end);
}

#define NAMED_SCOPE(site) \
    __attribute__((cleanup(end_scope), unused)) uint16_t scope_##site = begin_scope(site)
#define NUMBERED_SCOPE(site) NAMED_SCOPE(site)
#define SCOPE(name) NUMBERED_SCOPE(__COUNTER__)
#include "shapes.h"

void bench_peer_start(void)
{
    if (!lttng_ust_tracepoint_enabled(bench, begin) || !lttng_ust_tracepoint_enabled(bench, end))
        errx(BENCH_FAILED, "no session of LTTng's is recording");
}

/* The session itself knows whether it discarded any. */
void bench_peer_finish(uint64_t scopes)
{
    (void)scopes;
    bench_peer_start();
}
