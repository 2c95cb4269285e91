/* The part of NVTX's tool interface that is used here, so that building needs none of its headers.
 * tests/nvtx/abi.c checks it against the real ones. */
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
    int32_t payload_type, payload_count;
    uint64_t payload; /* For LW_NVTX_PAYLOAD_LIST, the address of that many payloads. */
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

/* The payload extension */

#define LW_NVTX_PAYLOAD_LIST ((int32_t)0xdfbd0009)
#define LW_NVTX_FIRST_DYNAMIC_SCHEMA (1ULL << 32)

enum {
    LW_NVTX_EXTENSION_PAYLOAD = 2,
    LW_NVTX_PAYLOAD_MAJOR = 1 /* The high byte of its `version`. */
};

enum lw_nvtx_payload_call {
    LW_NVTX_SCHEMA_REGISTER = 0,
    LW_NVTX_PAYLOAD_MARK = 2,
    LW_NVTX_PAYLOAD_PUSH,
    LW_NVTX_PAYLOAD_POP,
    LW_NVTX_PAYLOAD_START,
    LW_NVTX_PAYLOAD_END
};

struct lw_nvtx_payload {
    uint64_t schema;
    size_t size; /* SIZE_MAX if the program does not say. */
    const void *bytes;
};

enum lw_nvtx_entry_flag {
    LW_NVTX_ENTRY_POINTER = 1 << 1,
    LW_NVTX_ENTRY_FROM_BASE = 1 << 2,
    LW_NVTX_ENTRY_FROM_HERE = 1 << 3,
    LW_NVTX_ENTRY_FIXED = 1 << 4,
    LW_NVTX_ENTRY_TERMINATED = 2 << 4,
    LW_NVTX_ENTRY_COUNTED = 3 << 4,
    LW_NVTX_ENTRY_ARRAY_BITS = 7 << 4,
    LW_NVTX_ENTRY_DEEP_COPY = 1 << 8,
    LW_NVTX_ENTRY_MESSAGE = 1 << 10,
    LW_NVTX_ENTRY_ROLE_BITS = 3 << 10
};

enum lw_nvtx_entry_type {
    LW_NVTX_TYPE_CHAR = 1,    /* C's own types follow it. */
    LW_NVTX_TYPE_UINT64 = 18, /* The last of the integers. */
    LW_NVTX_TYPE_BYTE = 32,
    LW_NVTX_TYPE_FLOAT16 = 42,
    LW_NVTX_TYPE_FLOAT32,
    LW_NVTX_TYPE_FLOAT64,
    LW_NVTX_TYPE_CATEGORY = 68,
    LW_NVTX_TYPE_COLOR,
    LW_NVTX_TYPE_SCOPE,
    LW_NVTX_TYPE_PID32,
    LW_NVTX_TYPE_PID64,
    LW_NVTX_TYPE_TID32,
    LW_NVTX_TYPE_TID64,
    LW_NVTX_TYPE_STRING,
    LW_NVTX_TYPE_UTF8,
    LW_NVTX_TYPE_REGISTERED = 80
};

struct lw_nvtx_entry {
    uint64_t flags, type;
    const char *name, *description;
    uint64_t length; /* For LW_NVTX_ENTRY_COUNTED, the index of the entry that holds it. */
    uint64_t offset; /* 0 leaves it to C's rules. */
    const void *semantics, *reserved;
};

enum {
    LW_NVTX_SCHEMA_HAS_PACKING = 1 << 7,
    LW_NVTX_SCHEMA_HAS_ID = 1 << 8,
    LW_NVTX_SCHEMA_STATIC = 1,
    LW_NVTX_SCHEMA_DYNAMIC = 2
};

struct lw_nvtx_schema {
    uint64_t fields;
    const char *name;
    uint64_t type, flags;
    const struct lw_nvtx_entry *entries;
    size_t entry_count, static_size, packing;
    uint64_t id;
};

struct lw_nvtx_segment {
    size_t id, slot_count;
    intptr_t *slots;
};

struct lw_nvtx_extension {
    uint16_t nvtx_version, size, id, version;
    size_t segment_count;
    struct lw_nvtx_segment *segments;
};

/* Each copy of an extension calls this once. It returns 0 to decline. */
__attribute__((visibility("default"))) int
InitializeInjectionNvtxExtension(struct lw_nvtx_extension *extension);

#endif
