#include "cli/launch/mpi_preload.h"

#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRAPPERS "lapwing-mpi.so"

static bool prepend(const char *setting, const char *item)
{
    const char *rest = getenv(setting);
    char *list;
    if (asprintf(&list, "%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return false;
    bool done = setenv(setting, list, 1) == 0;
    free(list);
    return done;
}

/* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. Ours goes first, and passes each call
 * on to any other tool's wrapper. */
static bool preload(char *path)
{
    if (!strchr(path, ' '))
        return prepend("LD_PRELOAD", path);
    *strrchr(path, '/') = '\0';
    return prepend("LD_LIBRARY_PATH", path) && prepend("LD_PRELOAD", WRAPPERS);
}

int cli_mpi_preload(void)
{
    char own[PATH_MAX], wanted[2 * PATH_MAX], path[PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return cli_fail("cannot find the lapwing command's own folder: %s", strerror(errno));
    *strrchr(own, '/') = '\0';
    snprintf(wanted, sizeof wanted, "%s/../libexec/lapwing/" WRAPPERS, own);
    if (!realpath(wanted, path))
        return cli_fail("--mpi needs %s, which is missing: install Lapwing again", wanted);
    if (strpbrk(path, ":;"))
        return cli_fail("cannot preload %s: install Lapwing in a path with no ':' or ';'", path);
    /* AddressSanitizer stops a program that preloads anything, lest that replace malloc. */
    if (!preload(path) || !prepend("ASAN_OPTIONS", "verify_asan_link_order=0"))
        return cli_fail("cannot preload %s: %s", path, strerror(errno));
    return CLI_OK;
}
