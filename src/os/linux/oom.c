#include "os/oom.h"

#include "base/hash.h"
#include "os/linux/cgroup.h"
#include "os/linux/procfs.h"

#include <stdlib.h>

struct lw_os_oom {
    struct lw_cgroup group;
    bool has_group;
    int64_t child;
    uint64_t bystanders;
};

struct census {
    int64_t child;
    uint64_t hash;
};

static bool count_process(char *line, void *context)
{
    struct census *census = context;
    int64_t pid = strtoll(line, NULL, 10);
    if (pid != census->child)
        census->hash += lw_hash_bytes(&pid, sizeof pid, 0);
    return true;
}

/* A hash of their pids in any order, or 0 if they cannot be listed. */
static uint64_t bystanders(const struct lw_os_oom *oom)
{
    char path[LW_PATH_BYTES + 16];
    struct census census = {oom->child, 0};
    snprintf(path, sizeof path, "%s/cgroup.procs", oom->group.folder);
    return oom->has_group && lw_procfs_lines(path, count_process, &census) == 0 ? census.hash : 0;
}

struct lw_os_oom *lw_os_oom_open(int64_t child)
{
    struct lw_os_oom *oom = calloc(1, sizeof *oom);
    if (!oom)
        return NULL;
    oom->child = child;
    oom->has_group = lw_cgroup_find(0, "memory", &oom->group);
    oom->bystanders = bystanders(oom);
    return oom;
}

void lw_os_oom_close(struct lw_os_oom *oom)
{
    free(oom);
}

struct lw_os_oom_kills lw_os_oom_read(const struct lw_os_oom *oom)
{
    char text[512] = "";
    const char *file = oom->group.version == 1 ? "memory.oom_control" : "memory.events";
    if (oom->has_group)
        lw_cgroup_read(&oom->group, file, text, sizeof text);
    struct lw_os_oom_kills kills = {.in_group = lw_procfs_value(text, "oom_kill ")};
    lw_procfs_read_from("/proc/vmstat", "\noom_kill ", text, sizeof text);
    kills.in_system = lw_procfs_value(text, "oom_kill ");
    return kills;
}

bool lw_os_oom_spared_bystanders(const struct lw_os_oom *oom)
{
    return oom->bystanders && bystanders(oom) == oom->bystanders;
}
