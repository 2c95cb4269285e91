/* The names that a JIT compiler gives its code, in /tmp/perf-PID.map. */
#ifndef LW_CLI_STACKS_UNWINDER_SYMBOLS_PERF_MAP_H
#define LW_CLI_STACKS_UNWINDER_SYMBOLS_PERF_MAP_H

#include <stdint.h>

struct perf_map;

/* The file need not exist yet. One that was last written before the process began is ignored. */
struct perf_map *perf_map_open(int32_t pid, int64_t began_wall_ns);
void perf_map_close(struct perf_map *map);

/* Reads the lines that have been added. It is cheap if there are none. */
void perf_map_refresh(struct perf_map *map);

/* The latest name for the address, or null. It lasts until the map is closed. */
const char *perf_map_find(struct perf_map *map, uint64_t address);

#endif
