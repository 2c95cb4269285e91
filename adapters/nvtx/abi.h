/* The part of NVTX's tool interface that is used here, so that building needs none of its headers.
 * tests/nvtx/forms.c checks it against the real ones. */
#ifndef LW_NVTX_ABI_H
#define LW_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

enum lw_nvtx_message_type {
    LW_NVTX_ASCII = 1,
    LW_NVTX_WIDE = 2,
    LW_NVTX_REGISTERED = 3
};

struct lw_nvtx_attributes {
    uint16_t version, size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

enum {
    LW_NVTX_CALLBACKS_TABLE = 1,
    LW_NVTX_MODULE_CORE = 1,
    LW_NVTX_MODULE_CORE2 = 5
};

enum lw_nvtx_core_call {
    LW_NVTX_MARK_EX = 1,
    LW_NVTX_MARK_A,
    LW_NVTX_MARK_W,
    LW_NVTX_START_EX,
    LW_NVTX_START_A,
    LW_NVTX_START_W,
    LW_NVTX_END,
    LW_NVTX_PUSH_EX,
    LW_NVTX_PUSH_A,
    LW_NVTX_PUSH_W,
    LW_NVTX_POP,
    LW_NVTX_NAME_THREAD_A = 14,
    LW_NVTX_NAME_THREAD_W
};

enum lw_nvtx_core2_call {
    LW_NVTX_DOMAIN_MARK = 1,
    LW_NVTX_DOMAIN_START,
    LW_NVTX_DOMAIN_END,
    LW_NVTX_DOMAIN_PUSH,
    LW_NVTX_DOMAIN_POP,
    LW_NVTX_REGISTER_A = 10,
    LW_NVTX_REGISTER_W,
    LW_NVTX_DOMAIN_CREATE_A,
    LW_NVTX_DOMAIN_CREATE_W
};

typedef void (*lw_nvtx_function)(void);

struct lw_nvtx_callbacks {
    size_t size;
    /* Gives the places of a module's functions, by their numbers. A place may be null. */
    int (*get_module)(int module, lw_nvtx_function ***places, unsigned *count);
};

typedef const void *lw_nvtx_get_table(uint32_t id);

/* Each copy of NVTX in a process calls this once. It returns 0 to decline. */
__attribute__((visibility("default"))) int InitializeInjectionNvtx2(lw_nvtx_get_table *get_table);

#endif
