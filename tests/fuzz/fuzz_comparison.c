/* Saved reports, through `lapwing compare`. An input is two reports with a NUL between them. */
#include "harness.h"
#include "json_changes.h"

#include "cli/cli.h"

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
    run_command(cli_compare, commands[size % LENGTH(commands)]);
    return 0;
}

/* Changed bytes seldom get past jansson, so most changes are to values. The reports swap places. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    seed_choices(seed);
    size_t first = strnlen((char *)data, size);
    json_t *report = first < size && choose_below(20)
                         ? json_loadb((char *)data, first, JSON_DECODE_INT_AS_REAL, NULL)
                         : NULL;
    if (!report)
        return LLVMFuzzerMutate(data, size, max_size);
    change_values(report);
    size_t kept = size - first - 1, room = max_size > kept ? max_size - kept - 1 : 0;
    memmove(data, data + first + 1, kept);
    data[kept] = '\0';
    size_t written = json_dumpb(report, (char *)data + kept + 1, room, JSON_COMPACT);
    json_decref(report);
    return written <= room ? kept + 1 + written : kept;
}
