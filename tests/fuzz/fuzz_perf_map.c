/* A JIT compiler's perf map. It is written in two steps, and must read as it does in one. */
#include "harness.h"

#include "cli/stacks/unwinder/symbols/perf_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void compare_at(struct perf_map *stepwise, struct perf_map *whole, uint64_t address)
{
    const char *name = perf_map_find(stepwise, address), *other = perf_map_find(whole, address);
    REQUIRE(name ? other && strcmp(name, other) == 0 && *name && !strchr(name, '\n') : !other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    struct perf_map *stepwise = perf_map_open(getpid(), 0), *whole = perf_map_open(getpid(), 0);
    write_file(path, data, size / 2);
    perf_map_refresh(stepwise);
    perf_map_find(stepwise, 0);
    write_file(path, data, size);
    perf_map_refresh(stepwise);
    perf_map_refresh(whole);
    unlink(path);

    int count;
    char **lines = split_words(data, size, '\n', &count);
    for (int i = 0; i < count; i++) {
        uint64_t start = strtoull(lines[i], NULL, 16);
        compare_at(stepwise, whole, start);
        compare_at(stepwise, whole, start - 1);
    }
    free_words(lines);
    perf_map_close(stepwise);
    perf_map_close(whole);
    return 0;
}
