/* Times each node of ggml's graphs, and sums them over a stage of a run, so that the memory does
 * not grow with the tokens. */
#ifndef LW_LLAMA_NODE_TIMES_H
#define LW_LLAMA_NODE_TIMES_H

#include "abi.h"

#include "worker/runtime.h"

/* Zeroed at first. */
struct node_times {
    struct node_sums {
        struct node_sum *first, *last; /* In the order that they first ran. */
        void *tree;
    } stages[LW_STAGES];
    struct node_sums *current; /* Null while nodes are not to be timed. */
    int64_t since_ns;
    bool was_called, is_out_of_memory;
    struct operator_events events; /* Of the runs that have ended. */
};

/* The scheduler's callback, with a struct node_times. */
lw_ggml_node_watcher node_times_watch;

/* Turns the sums into events, laid end to end from the start of their stage, and forgets them. */
bool node_times_end_run(struct node_times *times, int64_t start_ns,
                        const struct runtime_tokens *tokens);

void node_times_free(struct node_times *times);

#endif
