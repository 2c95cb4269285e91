#include "cli/options/home.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct expanded {
    struct expanded *next;
    char path[];
} * kept;

/* No name means this user. Null if there is no such user. */
static const char *home_of(const char *name, size_t length)
{
    const char *own = getenv("HOME");
    if (!length && own && *own)
        return own;
    char user[256];
    snprintf(user, sizeof user, "%.*s", (int)length, name);
    const struct passwd *entry = length ? getpwnam(user) : getpwuid(getuid());
    return entry ? entry->pw_dir : NULL;
}

const char *cli_expand_home(const char *path)
{
    if (!path || *path != '~')
        return path;
    const char *rest = path + strcspn(path, "/");
    const char *home = home_of(path + 1, (size_t)(rest - path - 1));
    size_t size = home ? strlen(home) + strlen(rest) + 1 : 0;
    struct expanded *added = home ? malloc(sizeof *added + size) : NULL;
    if (!added)
        return path;
    snprintf(added->path, size, "%s%s", home, rest);
    added->next = kept;
    kept = added;
    return added->path;
}
