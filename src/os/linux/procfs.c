#include "os/linux/procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t lw_procfs_read_from(const char *path, const char *marker, char *text, size_t size)
{
    text[0] = '\0';
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    size_t length = 0;
    size_t marker_length = strlen(marker);
    const char *from = NULL;
    ssize_t got;
    while (length < size - 1 && (got = read(file, text + length, size - 1 - length)) > 0) {
        length += (size_t)got;
        from = memmem(text, length, marker, marker_length);
        /* The tail stays, since a marker may straddle two reads. */
        size_t tail = length < marker_length ? length : marker_length;
        size_t skipped = from ? (size_t)(from - text) : length - tail;
        length -= skipped;
        memmove(text, text + skipped, length);
    }
    close(file);
    length = from ? length : 0;
    text[length] = '\0';
    return length;
}

size_t lw_procfs_read(const char *path, char *text, size_t size)
{
    return lw_procfs_read_from(path, "", text, size);
}

static int64_t number_at(const char *text)
{
    char *end;
    int64_t value = strtoll(text, &end, 10);
    return end == text ? -1 : value;
}

int64_t lw_procfs_value(const char *text, const char *key)
{
    for (const char *at = strstr(text, key); at; at = strstr(at + 1, key))
        if (at == text || at[-1] == '\n')
            return number_at(at + strlen(key));
    return -1;
}

int64_t lw_procfs_stat_field(const char *text, int field)
{
    /* Field 2 is the name, which may itself hold spaces and parentheses. */
    const char *at = strrchr(text, ')');
    for (int passed = 2; at && passed < field; passed++)
        at = strchr(at + 1, ' ');
    return at ? number_at(at) : -1;
}
