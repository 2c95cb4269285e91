/* The machine's GPUs, and which of them CUDA shows to this process. */
#ifndef LW_MONITOR_GPU_CARDS_H
#define LW_MONITOR_GPU_CARDS_H

#include "monitor/nvml.h"

#include <stddef.h>
#include <stdint.h>

enum {
    LW_GPU_LIMIT = 64 /* Of visible GPUs. */
};

/* A card, or one MIG instance of a card that is divided. It never changes or goes away. */
struct lw_gpu_card {
    lw_nvml_device device;
    unsigned index;   /* The card's, in NVML. */
    unsigned ordinal; /* The card's, among those that can be used, in PCI order. */
    bool is_instance;
    int slot; /* An instance's number on its card. */
    unsigned gpu_instance, compute_instance;
    char uuid[LW_NVML_TEXT_BYTES], name[LW_NVML_TEXT_BYTES], card_uuid[LW_NVML_TEXT_BYTES];
};

struct lw_gpu_list {
    size_t count;
    const struct lw_gpu_card *cards[LW_GPU_LIMIT]; /* In CUDA's order. */
    const char *why_none;
    const char *fault;   /* Why a driver that is there, or one of its cards, could not be read. */
    bool order_is_guess; /* An index was given, and CUDA may number these unlike cards otherwise. */
};

/* Reads CUDA_VISIBLE_DEVICES afresh. The first call in a process starts NVML. */
void lw_gpu_list_visible(struct lw_gpu_list *list);

#endif
