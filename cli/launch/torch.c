#include "cli/launch/torch.h"

#include "cli/cli.h"
#include "cli/launch/libexec.h"

#include <errno.h>
#include <string.h>

int cli_torch_inject(void)
{
    char folder[PATH_MAX];
    if (!cli_libexec_find("torch", folder))
        return cli_fail("--torch needs libexec/lapwing/torch beside the command's folder (%s). "
                        "Install Lapwing again.",
                        strerror(errno));
    if (strchr(folder, ':'))
        return cli_fail("cannot put %s on PYTHONPATH: install Lapwing in a path with no ':'",
                        folder);
    if (!cli_setting_prepend("PYTHONPATH", folder))
        return cli_fail("cannot set PYTHONPATH: %s", strerror(errno));
    return CLI_OK;
}
