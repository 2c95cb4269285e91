#include "os/os.h"

#include <fnmatch.h>
#include <locale.h>

/* fnmatch reads characters and ranges by the thread's locale. */
bool lw_os_wildcard_matches(const char *pattern, const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", 0);
    locale_t hosts = uselocale(plain);
    bool matches = fnmatch(pattern, text, 0) == 0;
    uselocale(hosts);
    if (plain)
        freelocale(plain);
    return matches;
}
