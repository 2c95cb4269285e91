/* A host whose own allocator has scopes under its lock, takes that lock to fork, and can fail. */
#include "host.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *old, size_t bytes);
void __libc_free(void *old);

static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;
static bool is_timed, needs_room;
static long calls, failing_call = -1;

static void lock_heap(void)
{
    pthread_mutex_lock(&heap);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap);
}

/* Returns whether this call may have memory. */
static bool enter_heap(void)
{
    lock_heap();
    if (is_timed)
        call("heap");
    if (needs_room)
        lapwing_timeline_clear(); /* It takes the lock that a scope needs to get memory. */
    bool fails = calls++ == failing_call;
    unlock_heap();
    if (fails)
        errno = ENOMEM;
    return !fails;
}

void *malloc(size_t bytes)
{
    return enter_heap() ? __libc_malloc(bytes) : NULL;
}

void *calloc(size_t count, size_t bytes)
{
    return enter_heap() ? __libc_calloc(count, bytes) : NULL;
}

void *realloc(void *old, size_t bytes)
{
    return enter_heap() ? __libc_realloc(old, bytes) : NULL;
}

void free(void *old)
{
    lock_heap();
    if (is_timed)
        call("free");
    unlock_heap();
    __libc_free(old);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Before any library's constructor, as an allocator's first call is. */
static void start_heap(void)
{
    pthread_atfork(lock_heap, unlock_heap, unlock_heap);
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = start_heap;

static void *allocate_once(void *unused)
{
    void *volatile block = malloc(1);
    free(block);
    return unused;
}

/* The first scope of the process, and of each thread, is inside the allocator. With the first 32
 * keys taken, glibc would allocate to set another. */
static void scopes_in_allocator(void)
{
    for (pthread_key_t key = 0; key < 40;)
        CHECK(pthread_key_create(&key, NULL) == 0);
    is_timed = true;
    for (int i = 0; i < 3000; i++)
        join(start_thread(allocate_once));
    {
        LAPWING_PHASE("load");
        allocate_once(NULL);
    }
    print_json();
}

static atomic_bool stopping;

static void *allocate_on(void *unused)
{
    while (!stopping)
        allocate_once(NULL);
    return unused;
}

static void fork_beside_allocator(void)
{
    is_timed = needs_room = true;
    pthread_t thread = start_thread(allocate_on);
    for (int i = 0; i < 100; i++) {
        pid_t child = fork_child();
        if (child == 0) {
            call("child");
            _exit(0);
        }
        await_child(child);
    }
    stopping = true;
    join(thread);
}

SCENARIOS(SCENARIO(scopes_in_allocator), SCENARIO(fork_beside_allocator))
