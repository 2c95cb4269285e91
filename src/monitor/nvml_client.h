/* Asks this process's NVML server, and never waits for it longer than the caller says. Any thread
 * may call these. They allocate, and those that return int give 0 or one of nvml.h's errors. */
#ifndef LW_MONITOR_NVML_CLIENT_H
#define LW_MONITOR_NVML_CLIENT_H

#include "monitor/nvml_server.h"

/* How long the driver may take to start, and to answer, before it counts as stuck. */
#define LW_NVML_START_NS 5000000000
#define LW_NVML_ANSWER_NS 2000000000

/* It never changes or goes away, except in a forked child. */
struct lw_nvml_machine {
    int error; /* The last that hid a card, or all of them. */
    size_t count;
    struct lw_gpu_card cards[LW_NVML_CARD_LIMIT];
};

/* The first call in a process starts the server, if there is an NVML, and decides whether that
 * starts CUDA to learn the order of unlike cards. Waits as lw_nvml_await. */
int lw_nvml_machine(bool with_cuda_order, int64_t patience_ns,
                    const struct lw_nvml_machine **machine);

struct lw_nvml_call {
    struct lw_nvml_reply reply;
    void *body;
    /* The rest is under the client's lock. */
    struct lw_nvml_call *next;
    size_t received;
    int error;
    bool is_dropped;
};

/* Sends a request, unless the driver is stuck. The caller drops the call. */
int lw_nvml_ask(const struct lw_nvml_request *request, struct lw_nvml_call **call);

/* Gives LW_NVML_SILENT once the driver has been at one request for `patience_ns`, so a stuck one is
 * waited for only once. The call may still be answered later. */
int lw_nvml_await(const struct lw_nvml_call *call, int64_t patience_ns);

/* Whether it has been at one request for LW_NVML_ANSWER_NS. */
bool lw_nvml_is_stuck(void);

/* Accepts null, and a parent's call. */
void lw_nvml_drop(struct lw_nvml_call *call);

/* For the command, which may have children: it makes the server one, and so leaves no orphan. */
void lw_nvml_adopt_server(void);
void lw_nvml_end_server(void);

#endif
