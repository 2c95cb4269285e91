#include "worker/threads.h"

#include "os/cpu.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu/"

enum {
    MOST_CPUS = 8192
};

struct cpus {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static struct cpus own_mask(void)
{
    struct cpus mask = {0};
    sched_getaffinity(0, sizeof mask, mask.sets);
    return mask;
}

static bool has(const struct cpus *cpus, unsigned long cpu)
{
    return cpu < MOST_CPUS && CPU_ISSET_S(cpu, sizeof *cpus, cpus->sets);
}

static bool read_text(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool threads_may_use(const char *list, unsigned long first)
{
    struct cpus mask = own_mask();
    for (char *end; *(list += strcspn(list, "0123456789")); list = end) {
        unsigned long low = strtoul(list, &end, 10);
        unsigned long high = *end == '-' ? strtoul(end + 1, &end, 10) : low;
        for (unsigned long number = low; number <= high; number++)
            if (!has(&mask, number - first))
                return false;
    }
    return true;
}

/* A core goes by the first of its CPUs. */
static int count_cores(void)
{
    struct cpus mask = own_mask(), cores = {0};
    for (unsigned long cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!has(&mask, cpu))
            continue;
        char path[96], siblings[32];
        snprintf(path, sizeof path, CPU_FOLDER "cpu%lu/topology/thread_siblings_list", cpu);
        unsigned long core =
            read_text(path, siblings, sizeof siblings) ? strtoul(siblings, NULL, 10) : cpu;
        CPU_SET_S(core, sizeof cores, cores.sets);
    }
    return CPU_COUNT_S(sizeof cores, cores.sets);
}

/* The threads spin, so one more for a part of a core would have them all throttled. */
int threads_within_limits(void)
{
    struct lw_os_quota quota;
    lw_os_quota_find(&quota);
    int cores = count_cores();
    char online[4096];
    if (quota.cores >= cores && read_text(CPU_FOLDER "online", online, sizeof online) &&
        threads_may_use(online, 0))
        return 0;
    return (int)fmax(fmin(quota.cores, cores), 1);
}

int threads_by_default(void)
{
    int limited = threads_within_limits();
    return limited ? limited : count_cores();
}
