/* Finding and reading a process's control group, in version 1 or 2. */
#ifndef LW_OS_LINUX_CGROUP_H
#define LW_OS_LINUX_CGROUP_H

#include "os/os.h"

struct lw_cgroup {
    int version;
    size_t mount_length; /* Of the start of `folder` that is the highest group in sight. */
    char folder[LW_PATH_BYTES];
};

/* The group that has `controller`, such as "cpu" or "memory": in version 1 if a hierarchy there has
 * it, else in version 2. A `pid` of 0 is this process. False if none is mounted. */
bool lw_cgroup_find(int64_t pid, const char *controller, struct lw_cgroup *group);

/* Moves to the parent. False at the highest group in sight. */
bool lw_cgroup_ascend(struct lw_cgroup *group);

/* As lw_procfs_read, for a file of the group. */
size_t lw_cgroup_read(const struct lw_cgroup *group, const char *name, char *text, size_t size);

#endif
