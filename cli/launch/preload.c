#include "cli/launch/preload.h"

#include "cli/cli.h"
#include "cli/launch/libexec.h"

#include <errno.h>
#include <string.h>

/* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. Ours goes first, and passes each call
 * on to any other tool's wrapper. */
static bool preload(char *path, const char *module)
{
    if (!strchr(path, ' '))
        return cli_setting_prepend("LD_PRELOAD", path);
    *strrchr(path, '/') = '\0';
    return cli_setting_prepend("LD_LIBRARY_PATH", path) &&
           cli_setting_prepend("LD_PRELOAD", module);
}

int cli_preload(const char *module, const char *option)
{
    char path[PATH_MAX];
    if (!cli_libexec_find(module, path))
        return cli_fail("%s needs libexec/lapwing/%s beside the command's folder (%s): "
                        "install Lapwing again",
                        option, module, strerror(errno));
    if (strpbrk(path, ":;"))
        return cli_fail("cannot preload %s: install Lapwing in a path with no ':' or ';'", path);
    /* AddressSanitizer stops a program that preloads anything, lest that replace malloc. */
    if (!preload(path, module) || !cli_setting_prepend("ASAN_OPTIONS", "verify_asan_link_order=0"))
        return cli_fail("cannot preload %s: %s", path, strerror(errno));
    return CLI_OK;
}
