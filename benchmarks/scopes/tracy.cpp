// A module, so that Tracy's start-up code runs only once measure.c has seen there is no network.
#include <tracy/Tracy.hpp>

#include <cstdint>

extern "C" uint64_t bench_tracy_zones(uint64_t scopes);

uint64_t bench_tracy_zones(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        ZoneScopedN("empty");
    }
    return scopes;
}
