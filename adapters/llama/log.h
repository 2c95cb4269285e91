/* llama.cpp's log, which is kept from the terminal. Some things are told nowhere else. */
#ifndef LW_LLAMA_LOG_H
#define LW_LLAMA_LOG_H

#include "worker/text.h"

/* A number that was not told is -1. */
struct log_news {
    struct text errors;
    long gpu_layers, layers;
    int flash_attention;
    bool keeps_whole_window; /* A sliding window's cache is as long as the context. */
};

void log_capture(void);

/* What was logged since the last call. */
struct log_news log_take(void);

/* Fails with `what` and the errors since log_take. */
bool log_fail(const char *what);

#endif
