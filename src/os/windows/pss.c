#include "os/pss.h"

void lw_os_pss_estimate(struct lw_os_pss_subject *subjects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        subjects[i].pss = -1;
}

int64_t lw_os_pss_watch_own(bool *is_estimate)
{
    *is_estimate = false;
    return -1;
}
