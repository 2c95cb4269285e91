#include "os/machine.h"

#include "os/windows/win32.h"

#include <math.h>
#include <stdio.h>

/* Unlike GetVersionEx, it answers whatever the host's manifest says. From ntdll. */
LONG WINAPI RtlGetVersion(OSVERSIONINFOW *version);

void lw_os_machine_describe(struct lw_os_machine *machine)
{
    LW_KEEP_LAST_ERROR;
    *machine = (struct lw_os_machine){0};
    DWORD bytes = sizeof machine->processor;
    if (RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     "ProcessorNameString", RRF_RT_REG_SZ, NULL, machine->processor, &bytes))
        machine->processor[0] = '\0';
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    if (RtlGetVersion(&version) == 0)
        snprintf(machine->system, sizeof machine->system, "Windows %lu.%lu.%lu",
                 version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber);
}

double lw_os_load_average(void)
{
    return NAN;
}

/* A parent is never charged for its children here, so their work counts as others'. */
int64_t lw_os_ended_children_cpu_ns(void)
{
    return 0;
}
