#include "os/linux/cgroup.h"

#include "os/linux/procfs.h"

#include <string.h>

enum {
    MOUNTINFO_ROOT = 3 /* Fields before it, in a line of mountinfo. The mount point follows. */
};

struct search {
    const char *controller;
    char path[LW_PATH_BYTES]; /* Within the hierarchy. */
    struct lw_cgroup *group;
};

static bool lists(char *names, const char *wanted)
{
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

/* "ID:CONTROLLERS:PATH", where version 2 lists no controllers. */
static bool visit_membership(char *line, void *context)
{
    struct search *search = context;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line || (*controllers && !lists(controllers, search->controller)))
        return true;
    search->group->version = *controllers ? 1 : 2;
    snprintf(search->path, sizeof search->path, "%s", line);
    return search->group->version == 2;
}

/* The kernel writes a space, tab, newline or backslash in a path as three octal digits. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

static bool mounts_hierarchy(const struct search *search, char *after_dash)
{
    const char *type = strsep(&after_dash, " ");
    strsep(&after_dash, " ");
    if (search->group->version == 2)
        return strcmp(type, "cgroup2") == 0;
    return strcmp(type, "cgroup") == 0 && lists(after_dash, search->controller);
}

/* A container is often given only its own part of the hierarchy, which starts at `root`. */
static const char *path_below(const char *path, const char *root)
{
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(path, root, length) != 0 || (path[length] && path[length] != '/') ||
        strncmp(path + length, "/../", 4) == 0 || strcmp(path + length, "/..") == 0)
        return NULL;
    return strcmp(path + length, "/") == 0 ? "" : path + length;
}

/* The last mount that fits wins, since it may cover an earlier one. */
static bool visit_mount(char *line, void *context)
{
    struct search *search = context;
    char *dash = strstr(line, " - ");
    if (!dash || !mounts_hierarchy(search, dash + 3))
        return true;
    for (int i = 0; i < MOUNTINFO_ROOT; i++)
        strsep(&line, " ");
    char *root = strsep(&line, " ");
    char *mount = strsep(&line, " ");
    const char *below = line ? path_below(search->path, unescape(root)) : NULL;
    if (!below)
        return true;
    struct lw_cgroup *group = search->group;
    int length = snprintf(group->folder, sizeof group->folder, "%s%s", unescape(mount), below);
    group->mount_length = (size_t)length < sizeof group->folder ? strlen(mount) : 0;
    return true;
}

bool lw_cgroup_find(int64_t pid, const char *controller, struct lw_cgroup *group)
{
    struct search search = {.controller = controller, .group = group};
    char path[LW_PROCFS_PATH_BYTES];
    group->version = 0;
    group->mount_length = 0;
    lw_procfs_lines(lw_procfs_path(path, pid, "cgroup"), visit_membership, &search);
    if (group->version)
        lw_procfs_lines(lw_procfs_path(path, 0, "mountinfo"), visit_mount, &search);
    return group->mount_length > 0;
}

bool lw_cgroup_ascend(struct lw_cgroup *group)
{
    char *slash = strrchr(group->folder + group->mount_length, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

size_t lw_cgroup_read(const struct lw_cgroup *group, const char *name, char *text, size_t size)
{
    char path[LW_PATH_BYTES];
    text[0] = '\0';
    int length = snprintf(path, sizeof path, "%s/%s", group->folder, name);
    return (size_t)length < sizeof path ? lw_procfs_read(path, text, size) : 0;
}
