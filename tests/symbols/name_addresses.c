/* Usage: name_addresses ELF_FILE | name_addresses --perf-map PID BEGAN_WALL_NS
 * Answers each hexadecimal address on the standard input with a line of fields that tabs divide.
 * For an ELF file they are the symbol's start and end, and each place's function, file and line.
 * For a perf map, which is read again each time, the one field is the name. Unknown is empty. */
#include "cli/stacks/unwinder/symbols/perf_map.h"
#include "cli/stacks/unwinder/symbols/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool next_address(uint64_t *address)
{
    char line[64];
    if (!fgets(line, sizeof line, stdin))
        return false;
    *address = strtoull(line, NULL, 16);
    return true;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static int answer_from_perf_map(const char *pid, const char *began)
{
    struct perf_map *map = perf_map_open((int32_t)strtol(pid, NULL, 10), strtoll(began, NULL, 10));
    for (uint64_t address; next_address(&address); fflush(stdout)) {
        perf_map_refresh(map);
        puts(or_empty(perf_map_find(map, address)));
    }
    perf_map_close(map);
    return 0;
}

static int answer_from_elf(const char *path)
{
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (!elf)
        return 1;
    struct symbols *symbols = symbols_open(elf, path);
    for (uint64_t address; next_address(&address); putchar('\n')) {
        uint64_t start = 0, end = 0;
        symbols_extent(symbols, address, &start, &end);
        printf("%" PRIx64 "\t%" PRIx64, start, end);
        struct source_place places[MOST_INLINED_PLACES];
        size_t count = symbols_find(symbols, address, places);
        for (size_t i = 0; i < count; i++)
            printf("\t%s\t%s\t%" PRIu32, or_empty(places[i].function), or_empty(places[i].file),
                   places[i].line);
    }
    symbols_close(symbols);
    elf_end(elf);
    close(descriptor);
    return 0;
}

int main(int count, char **arguments)
{
    if (count == 4 && strcmp(arguments[1], "--perf-map") == 0)
        return answer_from_perf_map(arguments[2], arguments[3]);
    return count == 2 ? answer_from_elf(arguments[1]) : 2;
}
