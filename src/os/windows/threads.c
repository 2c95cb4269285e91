#include "os/windows/posix/pthread.h"
#include "os/windows/win32.h"

#include <assert.h>
#include <errno.h>

static_assert(sizeof(SRWLOCK) == sizeof(pthread_mutex_t), "a mutex holds the system's lock");
static_assert(sizeof(INIT_ONCE) == sizeof(pthread_once_t), "a once holds the system's");

/* Whether the process is exiting, and has already killed its other threads. From ntdll. */
BOOLEAN WINAPI RtlDllShutdownInProgress(void);

pthread_t pthread_self(void)
{
    return GetCurrentThreadId();
}

/* A DLL's destructors run after that, when a lock's holder may be dead and is no longer a rival. */
int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (!RtlDllShutdownInProgress())
        AcquireSRWLockExclusive((SRWLOCK *)mutex);
    return 0;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    return RtlDllShutdownInProgress() || TryAcquireSRWLockExclusive((SRWLOCK *)mutex) ? 0 : EBUSY;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (!RtlDllShutdownInProgress())
        ReleaseSRWLockExclusive((SRWLOCK *)mutex);
    return 0;
}

int pthread_once(pthread_once_t *once, void (*call)(void))
{
    BOOL is_first;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) && is_first) {
        call();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
    return 0;
}

static void (*at_thread_exit)(void *unused);

/* The system calls it as a thread exits, but also when any thread deletes the fiber, and at the
 * process's exit. */
static void WINAPI end_fiber(void *owner)
{
    if ((uintptr_t)owner == GetCurrentThreadId() && !RtlDllShutdownInProgress())
        at_thread_exit(NULL);
}

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *unused))
{
    LW_KEEP_LAST_ERROR;
    if (at_thread_exit)
        return EAGAIN;
    at_thread_exit = destructor;
    *key = FlsAlloc(end_fiber);
    return *key == FLS_OUT_OF_INDEXES ? EAGAIN : 0;
}

int pthread_setspecific(pthread_key_t key, const void *value)
{
    LW_KEEP_LAST_ERROR;
    return FlsSetValue(key, (void *)(uintptr_t)(value ? GetCurrentThreadId() : 0)) ? 0 : ENOMEM;
}
