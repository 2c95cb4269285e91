/* A process keeps its user and its root here, and nothing forks. */
#include "os/output_folder.h"

void lw_os_drop_folder_hold(const char *folder)
{
    (void)folder;
}

void lw_os_drop_folder_renew(void)
{
}

void lw_os_drop_folder_release(void)
{
}

const char *lw_os_output_or_spare(const char *folder)
{
    return folder;
}

bool lw_os_output_holds(const char *folder, size_t count)
{
    (void)folder;
    (void)count;
    return false;
}
