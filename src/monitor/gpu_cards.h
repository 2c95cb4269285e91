/* Which of the machine's GPUs CUDA shows to this process. */
#ifndef LW_MONITOR_GPU_CARDS_H
#define LW_MONITOR_GPU_CARDS_H

#include "monitor/nvml_client.h"

struct lw_gpu_list {
    size_t count;
    const struct lw_gpu_card *cards[LW_GPU_LIMIT]; /* In CUDA's order. */
    const char *why_none;
    int error;           /* Why the driver gave no list. */
    const char *fault;   /* Why a driver that is there, or one of its cards, could not be read. */
    bool order_is_guess; /* An index was given, and CUDA may number these unlike cards otherwise. */
};

/* Reads CUDA_VISIBLE_DEVICES afresh. The first call in a process starts NVML. With
 * `in_any_order` on that call, the process's later lists may be out of order too. */
void lw_gpu_list_visible(struct lw_gpu_list *list, bool in_any_order, int64_t patience_ns);

#endif
