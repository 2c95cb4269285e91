/* The part of POSIX threads that the library uses, on Windows's own calls. MinGW's winpthreads
 * would be one more DLL to ship, and its locks call malloc. Only the library sees this header. */
#ifndef LW_OS_WINDOWS_PTHREAD_H
#define LW_OS_WINDOWS_PTHREAD_H

#include <stddef.h>
#include <time.h>

typedef unsigned long pthread_t, pthread_key_t;
typedef void *pthread_mutex_t, *pthread_once_t; /* An SRWLOCK and an INIT_ONCE. */

#define PTHREAD_MUTEX_INITIALIZER NULL
#define PTHREAD_ONCE_INIT NULL
#define PTHREAD_CANCEL_DISABLE 0

/* Renamed, since a host may link the real ones too. */
#define pthread_self lw_win32_thread_self
#define pthread_mutex_lock lw_win32_mutex_lock
#define pthread_mutex_trylock lw_win32_mutex_try
#define pthread_mutex_unlock lw_win32_mutex_unlock
#define pthread_once lw_win32_once
#define pthread_key_create lw_win32_key_create
#define pthread_setspecific lw_win32_key_set

pthread_t pthread_self(void);
int pthread_mutex_lock(pthread_mutex_t *mutex);
int pthread_mutex_trylock(pthread_mutex_t *mutex);
int pthread_mutex_unlock(pthread_mutex_t *mutex);
int pthread_once(pthread_once_t *once, void (*call)(void));

/* There can be one key. Its destructor is given no value. */
int pthread_key_create(pthread_key_t *key, void (*destructor)(void *unused));
int pthread_setspecific(pthread_key_t key, const void *value);

/* The library is never unloaded, so its destructor stays good. */
static inline int pthread_key_delete(pthread_key_t key)
{
    (void)key;
    return 0;
}

/* With no signal handler to jump out of it, a lock is always given back. */
static inline int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *until)
{
    (void)until;
    return pthread_mutex_lock(mutex);
}

static inline int pthread_equal(pthread_t one, pthread_t other)
{
    return one == other;
}

static inline int pthread_mutex_init(pthread_mutex_t *mutex, const void *attributes)
{
    (void)attributes;
    *mutex = PTHREAD_MUTEX_INITIALIZER;
    return 0;
}

static inline int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    (void)mutex;
    return 0;
}

/* Windows can neither cancel a thread nor fork. */

static inline int pthread_setcancelstate(int state, int *before)
{
    *before = state;
    return 0;
}

static inline int pthread_atfork(void (*before)(void), void (*in_parent)(void),
                                 void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
    return 0;
}

#endif
