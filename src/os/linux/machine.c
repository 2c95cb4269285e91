#include "os/machine.h"

#include "os/linux/procfs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

static bool find_processor(char *line, void *context)
{
    struct lw_os_machine *machine = context;
    const char *colon = strchr(line, ':');
    if (strncmp(line, "model name", strlen("model name")) != 0 || !colon)
        return true;
    snprintf(machine->processor, sizeof machine->processor, "%s", colon + strspn(colon, ": "));
    return false;
}

void lw_os_machine_describe(struct lw_os_machine *machine)
{
    *machine = (struct lw_os_machine){0};
    lw_procfs_lines("/proc/cpuinfo", find_processor, machine);
    lw_procfs_read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", machine->governor,
                   sizeof machine->governor);
    machine->governor[strcspn(machine->governor, "\n")] = '\0';
    struct utsname names;
    if (uname(&names) == 0)
        snprintf(machine->system, sizeof machine->system, "%s %s %s", names.sysname, names.release,
                 names.machine);
}

/* The kernel gives two decimals, and strtod would follow the host's locale. */
double lw_os_load_average(void)
{
    char text[64], *end;
    lw_procfs_read("/proc/loadavg", text, sizeof text);
    unsigned long whole = strtoul(text, &end, 10);
    if (end == text || *end != '.')
        return NAN;
    return (double)(whole * 100 + strtoul(end + 1, NULL, 10)) / 100;
}

int64_t lw_os_ended_children_cpu_ns(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return ((int64_t)usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
           ((int64_t)usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}
