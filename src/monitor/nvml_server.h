/* The only code that calls NVML, and the messages by which it is asked to. It runs as the program
 * lapwing-nvml, since NVML can crash or never return. */
#ifndef LW_MONITOR_NVML_SERVER_H
#define LW_MONITOR_NVML_SERVER_H

#include "monitor/nvml.h"
#include "os/server.h"

#include <string.h>

#define LW_NVML_PROGRAM "lapwing-nvml"

enum {
    LW_NVML_PROTOCOL = 0x4c574e02, /* It changes with any message: a host may outlive an upgrade. */
    LW_GPU_LIMIT = 64,             /* Of visible GPUs. */
    LW_NVML_CARD_LIMIT = 256       /* With MIG instances. */
};

struct lw_gpu_place {
    unsigned index; /* The card's, in NVML. */
    int slot;       /* An instance's number on its card, or -1. */
};

/* A card, or one MIG instance of a card that is divided. */
struct lw_gpu_card {
    struct lw_gpu_place place;
    unsigned ordinal; /* The card's, among those that can be used, in PCI order. */
    int cuda_ordinal; /* In CUDA's default order, if that was asked for and found. Else -1. */
    unsigned gpu_instance, compute_instance;
    char uuid[LW_NVML_TEXT_BYTES], name[LW_NVML_TEXT_BYTES];
    char card_uuid[LW_NVML_TEXT_BYTES], card_name[LW_NVML_TEXT_BYTES];
};

static inline bool lw_gpu_is_instance(const struct lw_gpu_card *card)
{
    return card->place.slot >= 0;
}

static inline bool lw_gpu_cards_differ(const struct lw_gpu_card *cards, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(cards[i].card_name, cards[0].card_name) != 0)
            return true;
    return false;
}

/* A request is for the cards, or for figures of some of them. */
enum {
    LW_NVML_CARDS = 1,
    LW_NVML_CUDA_ORDER = 2,
    LW_NVML_STATE = 4, /* Memory, utilization and power. */
    LW_NVML_ENERGY = 8,
    LW_NVML_HOLDERS = 16
};

struct lw_nvml_request {
    unsigned queries, count;
    struct lw_gpu_place places[LW_GPU_LIMIT];
};

/* `bytes` follow: the cards, or the figures of each place and then all of their holders. */
struct lw_nvml_reply {
    uint32_t protocol;
    int32_t error; /* The last that hid a card. */
    size_t bytes;
    int64_t at_ns;   /* When it was ready, on the monotonic clock. */
    int64_t cost_ns; /* Without the energy counters. */
};

struct lw_nvml_figures {
    int memory_error, reserved_error, utilization_error, power_error, energy_error, holders_error;
    struct lw_nvml_memory_v2 memory;
    struct lw_nvml_utilization percent;
    unsigned milliwatts;
    unsigned long long millijoules;
};

static inline struct lw_nvml_figures lw_nvml_no_figures(int error)
{
    return (struct lw_nvml_figures){error, error, error, error, error, .holders_error = error};
}

/* A process can be listed several times for a card, each time with all of its memory. */
struct lw_nvml_holder {
    uint32_t position; /* Of the card in the request. */
    uint32_t pid;
    unsigned long long bytes;
};

typedef void lw_nvml_order_finder(struct lw_gpu_card *cards, size_t count);

/* `find_order` sets each `cuda_ordinal`, and may be null. */
void lw_nvml_serve(const struct lw_os_link *link, lw_nvml_order_finder *find_order);

#endif
