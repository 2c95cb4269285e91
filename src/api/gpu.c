#include "format/public.h"
#include "monitor/gpu_read.h"
#include "os/os.h"

#include <errno.h>

int lapwing_gpu_count(const char **why_none)
{
    int saved_errno = errno;
    struct lw_gpu_list list;
    lw_gpu_list_visible(&list, false, LW_NVML_START_NS);
    if (why_none)
        *why_none = list.why_none;
    errno = saved_errno;
    return (int)list.count;
}

static void read_card(const struct lw_gpu_card *card, lapwing_gpu_reading *reading)
{
    lapwing_gpu_reading whole = LAPWING_INIT(lapwing_gpu_reading);
    int64_t pid = lw_os_pid();
    unsigned queries = LW_NVML_STATE | LW_NVML_ENERGY | LW_NVML_HOLDERS;
    lw_gpu_read(&(struct lw_gpu_question){&card, 1, queries, &pid, 1}, &whole);
    lw_sized_copy(reading, &whole);
}

int lapwing_gpu_read(int device, lapwing_gpu_reading *reading)
{
    if (device < 0 || !reading || !LW_REACHES(reading, energy_unknown))
        return LAPWING_ERROR_ARGUMENT;
    int saved_errno = errno;
    struct lw_gpu_list list;
    lw_gpu_list_visible(&list, false, LW_NVML_START_NS);
    bool found = (size_t)device < list.count;
    if (found)
        read_card(list.cards[device], reading);
    errno = saved_errno;
    return found ? 0 : LAPWING_ERROR_NOT_FOUND;
}
