/* The workloads that Lapwing and its peers share. Define SCOPE(name) first, as a statement that
 * times the rest of its block. */
#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

#include "case.h"
#include "repeat.h"

#define EMPTY_SCOPE(name) \
    {                     \
        SCOPE(name);      \
    }

bench_workload bench_one_site, bench_siblings, bench_model_pass;

/* NOLINTBEGIN(misc-definitions-in-headers, readability-function-size) */
uint64_t bench_one_site(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++)
        EMPTY_SCOPE("empty")
    return scopes;
}

uint64_t bench_siblings(uint64_t scopes)
{
    uint64_t done = 0;
    for (; done < scopes; done += 201) {
        SCOPE("parent");
        HUNDRED(EMPTY_SCOPE, "sibling 0")
        HUNDRED(EMPTY_SCOPE, "sibling 1")
    }
    return done;
}

uint64_t bench_model_pass(uint64_t scopes)
{
    uint64_t done = 0;
    for (; done < scopes; done += 500) {
        HUNDRED(EMPTY_SCOPE, "operator 0")
        HUNDRED(EMPTY_SCOPE, "operator 1")
        HUNDRED(EMPTY_SCOPE, "operator 2")
        HUNDRED(EMPTY_SCOPE, "operator 3")
        HUNDRED(EMPTY_SCOPE, "operator 4")
    }
    return done;
}
/* NOLINTEND(misc-definitions-in-headers, readability-function-size) */

#endif
