#include "cli/launch/libexec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cli_libexec_find(const char *name, char path[static PATH_MAX])
{
    char own[PATH_MAX], wanted[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return false;
    *strrchr(own, '/') = '\0';
    snprintf(wanted, sizeof wanted, "%s/../libexec/lapwing/%s", own, name);
    return realpath(wanted, path) != NULL;
}

bool cli_setting_prepend(const char *setting, const char *item)
{
    const char *rest = getenv(setting);
    char *list;
    if (asprintf(&list, "%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return false;
    bool done = setenv(setting, list, 1) == 0;
    free(list);
    return done;
}
