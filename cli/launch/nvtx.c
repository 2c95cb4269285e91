#include "cli/launch/nvtx.h"

#include "cli/launch/libexec.h"

#include "api/private.h"
#include "record/settings.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "NVTX_INJECTION64_PATH"
#define MODULE "lapwing-nvtx.so"

/* An outer `lapwing run` has set ours, perhaps on another host. */
static const char *other_tool(void)
{
    const char *tool = getenv(VARIABLE);
    return tool && *tool && strcmp(basename(tool), MODULE) != 0 ? tool : NULL;
}

bool cli_nvtx_name_module(void)
{
    char module[PATH_MAX];
    return !other_tool() && cli_libexec_find(MODULE, module) && setenv(VARIABLE, module, 1) == 0;
}

void cli_nvtx_inject(void)
{
    if (!lw_settings.enable || cli_nvtx_name_module())
        return;
    const char *tool = other_tool();
    char message[PATH_MAX];
    if (tool)
        snprintf(message, sizeof message,
                 "NVTX ranges were not collected, since " VARIABLE " names another tool (%.300s). "
                 "Unset it to see them here.",
                 tool);
    else
        snprintf(message, sizeof message,
                 "NVTX ranges were not collected, since libexec/lapwing/" MODULE " could not be "
                 "found from the command's folder (%s). Install Lapwing again.",
                 strerror(errno));
    lapwing_private_warn("nvtx_off", message);
}
