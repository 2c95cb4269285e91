#include "cli/stacks/unwinder/symbols/perf_map.h"

#include "cli/memory.h"
#include "cli/stacks/unwinder/address_ranges.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_NAMES = 1 << 20,
    MOST_BYTES = 128 << 20,
    LONGEST_LINE = 2048,                  /* The rest of a longer one is dropped. */
    FILE_CLOCK_LAG_NS = 20 * 1000 * 1000, /* A file's times move only on the kernel's tick. */
};

struct perf_map {
    char path[32];
    int64_t began_wall_ns;
    ino_t inode;
    off_t offset;
    size_t bytes_read;
    char line[LONGEST_LINE + 1]; /* What has come of a line that has not ended yet. */
    size_t line_length;
    char **names;
    size_t name_count;
    struct address_ranges ranges; /* A value is a position in `names`. */
};

struct perf_map *perf_map_open(int32_t pid, int64_t began_wall_ns)
{
    struct perf_map *map = memory_need(calloc(1, sizeof *map));
    snprintf(map->path, sizeof map->path, "/tmp/perf-%d.map", pid);
    map->began_wall_ns = began_wall_ns;
    return map;
}

void perf_map_close(struct perf_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->name_count; i++)
        free(map->names[i]);
    free(map->names);
    address_ranges_free(&map->ranges);
    free(map);
}

/* Takes a hexadecimal number and the blanks that must follow it. */
static bool take_number(char **text, uint64_t *number)
{
    if (!isxdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, text, 16);
    size_t blanks = strspn(*text, " \t");
    *text += blanks;
    return errno == 0 && blanks > 0;
}

/* A line is "START SIZE NAME". */
static void end_line(struct perf_map *map)
{
    size_t length = map->line_length;
    map->line_length = 0;
    map->line[length - (length > 0 && map->line[length - 1] == '\r')] = '\0';
    char *text = map->line;
    uint64_t start, size;
    if (!take_number(&text, &start) || !take_number(&text, &size) || !*text ||
        start + size <= start || map->name_count == MOST_NAMES)
        return;
    address_ranges_add(&map->ranges, start, start + size, map->name_count);
    *MEMORY_PUSH(map->names, map->name_count) = memory_need(strdup(text));
}

static void add_text(struct perf_map *map, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\n')
            end_line(map);
        else if (map->line_length < LONGEST_LINE)
            map->line[map->line_length++] = text[i];
    }
}

static bool is_full(const struct perf_map *map)
{
    return map->name_count == MOST_NAMES || map->bytes_read >= MOST_BYTES;
}

/* Anyone can make a file in /tmp, and an earlier process may have had the same id. */
static bool has_news(const struct perf_map *map, const struct stat *file)
{
    double written_ns = (double)file->st_mtim.tv_sec * 1e9 + (double)file->st_mtim.tv_nsec;
    return S_ISREG(file->st_mode) && file->st_uid == geteuid() &&
           written_ns + FILE_CLOCK_LAG_NS >= (double)map->began_wall_ns &&
           (file->st_ino != map->inode || file->st_size != map->offset);
}

static void read_news(struct perf_map *map, int descriptor, const struct stat *file)
{
    if (file->st_ino != map->inode || file->st_size < map->offset) {
        map->inode = file->st_ino;
        map->offset = 0;
        map->line_length = 0;
    }
    char text[16384];
    ssize_t length;
    while (map->offset < file->st_size && !is_full(map) &&
           (length = pread(descriptor, text, sizeof text, map->offset)) > 0) {
        add_text(map, text, (size_t)length);
        map->offset += length;
        map->bytes_read += (size_t)length;
    }
}

void perf_map_refresh(struct perf_map *map)
{
    struct stat file;
    if (is_full(map) || lstat(map->path, &file) != 0 || !has_news(map, &file))
        return;
    int descriptor = open(map->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return;
    if (fstat(descriptor, &file) == 0 && has_news(map, &file))
        read_news(map, descriptor, &file);
    close(descriptor);
}

const char *perf_map_find(struct perf_map *map, uint64_t address)
{
    const struct address_range *range = address_ranges_find(&map->ranges, address);
    return range ? map->names[range->value] : NULL;
}
