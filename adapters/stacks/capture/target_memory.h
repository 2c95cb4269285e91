/* Checked reads of a sampled process's memory. The code in this folder reads only through it, so it
 * serves both the agent's signal handler and the launcher. It calls no function of the C library
 * but memcpy, memcmp and memset, and uses little stack. */
#ifndef LW_ADAPTERS_STACKS_CAPTURE_TARGET_MEMORY_H
#define LW_ADAPTERS_STACKS_CAPTURE_TARGET_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct target_memory {
    /* False if any byte cannot be read. Each page costs a system call at first. */
    bool (*read)(struct target_memory *memory, uint64_t address, void *to, size_t bytes);
};

/* 0 if it cannot be read. */
static inline uint64_t target_word(struct target_memory *memory, uint64_t address)
{
    uint64_t word;
    return memory->read(memory, address, &word, sizeof word) ? word : 0;
}

#endif
