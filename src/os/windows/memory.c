/* The RSS is the working set. */
#include "os/os.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <psapi.h>

int lw_os_rss_read(struct lw_os_rss *rss)
{
    LW_KEEP_LAST_ERROR;
    PROCESS_MEMORY_COUNTERS counters;
    if (!GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters))
        return lw_win32_errno();
    *rss = (struct lw_os_rss){(int64_t)counters.WorkingSetSize,
                              (int64_t)counters.PeakWorkingSetSize, 0};
    return 0;
}

int lw_os_rss_poll_mark(struct lw_os_rss *rss)
{
    return lw_os_rss_read(rss);
}

int64_t lw_os_rss_poll(void)
{
    struct lw_os_rss rss = {-1, -1, 0};
    lw_os_rss_read(&rss);
    return rss.now;
}

int64_t lw_os_rss_mark_bound(void)
{
    struct lw_os_rss rss = {-1, -1, 0};
    lw_os_rss_read(&rss);
    return rss.high_water;
}

/* Nothing lowers the peak working set. */
int lw_os_rss_reset_peak(void)
{
    return ENOSYS;
}

/* Windows counts a page's users only up to seven. */
int64_t lw_os_pss_read(int64_t pid)
{
    (void)pid;
    return -1;
}
