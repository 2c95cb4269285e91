/* What a benchmark says of the machine that it ran on. */
#ifndef LW_OS_MACHINE_H
#define LW_OS_MACHINE_H

#include <stdint.h>

/* Each is empty if the system does not say. */
struct lw_os_machine {
    char processor[128], governor[32], system[200];
};

void lw_os_machine_describe(struct lw_os_machine *machine);

/* Over the last minute, or NaN. */
double lw_os_load_average(void);

/* Of the children that this process has waited for, and theirs. */
int64_t lw_os_ended_children_cpu_ns(void);

#endif
