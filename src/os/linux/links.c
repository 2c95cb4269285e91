/* The kernel's fs.protected_symlinks may be off, and trusts any link in a planted folder. */
#include "os/links.h"

#include "os/os.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* The kernel's own limit. */
};

/* Replaces the link that `path` names up to `end` with its target. */
static int follow(char *path, size_t end)
{
    char target[LW_PATH_BYTES];
    char cut = path[end];
    path[end] = '\0';
    ssize_t length = readlink(path, target, sizeof target);
    size_t from = (size_t)(strrchr(path, '/') + 1 - path);
    path[end] = cut;
    if (length <= 0)
        return errno;
    if (target[0] == '/')
        from = 0;
    size_t rest = strlen(path + end) + 1;
    if (from + (size_t)length + rest > LW_PATH_BYTES)
        return ENAMETOOLONG;
    memmove(path + from + length, path + end, rest);
    memcpy(path + from, target, (size_t)length);
    return 0;
}

/* The length of the path up to the end of its first link, and 0 if it has none. */
static size_t find_link(char *path, bool *is_planted)
{
    bool is_public = false;
    for (size_t end = 1; path[end - 1]; end++) {
        char cut = path[end];
        if (cut && cut != '/')
            continue;
        struct stat status;
        path[end] = '\0';
        bool exists = lstat(path, &status) == 0;
        path[end] = cut;
        if (!exists)
            break;
        if (S_ISLNK(status.st_mode)) {
            *is_planted = is_public && status.st_uid != 0 && status.st_uid != geteuid();
            return end;
        }
        is_public |= (status.st_mode & S_IWOTH) != 0;
    }
    return 0;
}

int lw_os_links_check(const char *path)
{
    char resolved[LW_PATH_BYTES];
    int error = lw_os_path_absolute(resolved, path);
    for (int links = 0; !error; links++) {
        bool is_planted = false;
        size_t end = find_link(resolved, &is_planted);
        if (!end)
            break;
        error = is_planted || links == MOST_LINKS ? ELOOP : follow(resolved, end);
    }
    return error == ENOENT ? 0 : error; /* The working folder, or the link, has gone. */
}
