/* Evidence that the kernel's out-of-memory killer has struck. */
#ifndef LW_OS_OOM_H
#define LW_OS_OOM_H

#include "os/os.h"

/* How many processes it has ever killed, or -1 where that is not counted, as before Linux 4.13. */
struct lw_os_oom_kills {
    int64_t in_group, in_system;
};

/* Watches the memory cgroup that this process is in now. Null when memory runs out. Allocates. */
struct lw_os_oom *lw_os_oom_open(int64_t child);
void lw_os_oom_close(struct lw_os_oom *oom);

struct lw_os_oom_kills lw_os_oom_read(const struct lw_os_oom *oom);

/* Whether the group's other processes, apart from `child`, are those it had when it was opened. */
bool lw_os_oom_spared_bystanders(const struct lw_os_oom *oom);

#endif
