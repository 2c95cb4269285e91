/* Saved reports, through `lapwing compare`. An input is two reports with a NUL between them. */
#include "harness.h"
#include "json_changes.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const commands[] = {
        "compare base new",
        "compare new base --fail-above 3%",
        "compare base new --format markdown --fail-above 0%",
        "compare base new --format json",
        "compare new base --format html",
        "compare base --fail-above 3% --format json",
        "compare new --fail-above 3% --fail-above */*=9% --ignore p99 --higher-is-better *",
        "compare base new --fail-above 3% --by * --format json",
        "compare base new --fail-above 3% --only *,* --ignore *e*"};
    const uint8_t *gap = memchr(data, '\0', size);
    size_t first = gap ? (size_t)(gap - data) : size, second = gap ? first + 1 : 0;
    write_file("base", data, first);
    write_file("new", data + second, size - second);
    run_command(&cli_compare, commands[size % LENGTH(commands)]);
    return 0;
}

/* Changed bytes seldom stay JSON, so most changes are to values. The reports swap places. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    seed_choices(seed);
    size_t first = strnlen((char *)data, size);
    if (first == size || choose_below(20) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    size_t kept = size - first - 1, room = max_size > kept ? max_size - kept - 1 : 0;
    uint8_t *changed = malloc(room + 1);
    REQUIRE(changed);
    size_t written = change_values(data, first, changed, room);
    if (written) {
        memmove(data, data + first + 1, kept);
        data[kept] = '\0';
        memcpy(data + kept + 1, changed, written);
    }
    free(changed);
    return written ? kept + 1 + written : LLVMFuzzerMutate(data, size, max_size);
}
