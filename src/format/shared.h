/* Access to fields that another thread or process may read at any moment.
 * Each is a plain load or store on x86-64; none is a read-modify-write. */
#ifndef LW_FORMAT_SHARED_H
#define LW_FORMAT_SHARED_H

#include <stddef.h>
#include <stdint.h>

#define LW_LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define LW_STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

/* Whoever sees a published value through LW_ACQUIRE also sees every store before it. */
#define LW_PUBLISH(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define LW_ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

/* For a field with one writer. */
#define LW_ADD(field, amount) LW_STORE(field, LW_LOAD(field) + (amount))

/* Keeps the compiler from reordering, which is all that a signal or a kill can observe. */
#define LW_IN_ORDER() __atomic_signal_fence(__ATOMIC_SEQ_CST)

typedef uint64_t __attribute__((may_alias)) lw_word;

/* Copies a struct of whole, aligned words, none of which can tear. */
static inline void lw_copy_words(void *to, const void *from, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(lw_word); i++)
        LW_STORE(((lw_word *)to)[i], LW_LOAD(((const lw_word *)from)[i]));
}

#endif
