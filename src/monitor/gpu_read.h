/* Turns the driver's answers into readings. */
#ifndef LW_MONITOR_GPU_READ_H
#define LW_MONITOR_GPU_READ_H

#include "monitor/gpu_cards.h"

#include <lapwing/gpu.h>

/* Each of the `queries` fills in its own figures and their reasons, in a reading for each card. */
struct lw_gpu_question {
    const struct lw_gpu_card *const *cards;
    size_t card_count;
    unsigned queries;
    const int64_t *pids; /* Whose memory LW_NVML_HOLDERS adds up. */
    size_t pid_count;
};

int lw_gpu_ask(const struct lw_gpu_question *question, struct lw_nvml_call **call);

/* From an answered call, or with an `error` as unknown for that reason. */
void lw_gpu_interpret(const struct lw_gpu_question *question, const struct lw_nvml_call *call,
                      int error, lapwing_gpu_reading *readings);

/* Both, with the wait between them. Returns the error. */
int lw_gpu_read(const struct lw_gpu_question *question, lapwing_gpu_reading *readings);

#endif
