/* Another tracer, in a module that defines the functions of shapes.h and the two below. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "case.h"

/* Each exits with a message if it fails. The second checks that `scopes` were recorded. */
void bench_peer_start(void);
void bench_peer_finish(uint64_t scopes);

struct bench_peer {
    bench_workload *workload;
    void (*start)(void);
    void (*finish)(uint64_t scopes);
};

const char *bench_peer_module(const struct bench_case *row);

/* A tracer opens sockets as it is loaded, so this exits unless there is only loopback. */
struct bench_peer bench_peer_load(const struct bench_case *row);

#endif
