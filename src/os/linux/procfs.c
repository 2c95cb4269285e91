#include "os/linux/procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t lw_procfs_read(const char *path, char *text, size_t size)
{
    size_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        ssize_t got = read(file, text, size - 1);
        length = got > 0 ? (size_t)got : 0;
        close(file);
    }
    text[length] = '\0';
    return length;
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
