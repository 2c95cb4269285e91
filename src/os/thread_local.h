/* Thread-local variables that need no allocation and last until their thread has gone:
 *     static LW_THREAD_LOCAL int depth;
 *     LW_OWN(depth)++; */
#ifndef LW_OS_THREAD_LOCAL_H
#define LW_OS_THREAD_LOCAL_H

#include <limits.h> /* For __GLIBC__. */

#ifdef _WIN32

#include <stdint.h>

/* GCC emulates _Thread_local here with malloc, and frees it before a DLL's destructors run. So this
 * uses the loader's own: it gives each thread a copy of the .tls section. */
extern char *_tls_start;
extern unsigned long _tls_index;

static inline void *lw_os_own_copy(const void *pattern)
{
    char **copies; /* One for each module, from the thread's environment block. */
    __asm__("movq %%gs:0x58, %0" : "=r"(copies));
    return copies[_tls_index] + ((uintptr_t)pattern - (uintptr_t)&_tls_start);
}

#define LW_THREAD_LOCAL __attribute__((section(".tls$")))
#define LW_OWN(variable) (*(__typeof__(variable) *)lw_os_own_copy(&(variable)))

#else

/* glibc keeps a little static TLS even for a library that is dlopened; musl keeps none. */
#ifdef __GLIBC__
#define LW_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define LW_THREAD_LOCAL _Thread_local
#endif
#define LW_OWN(variable) (variable)

#endif

#endif
