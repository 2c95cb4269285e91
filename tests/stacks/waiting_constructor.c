/* A library whose constructor waits for a thread, while dlopen holds the loader's lock. */
#include "truth.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/select.h>

static void *make_first_calls(void *unused)
{
    const struct timespec at_once = {0};
    sigset_t none;
    CHECK(sigpending(&none) == 0 && sigemptyset(&none) == 0);
    CHECK(sigtimedwait(&none, NULL, &at_once) == -1 && errno == EAGAIN);
    CHECK(pselect(0, NULL, NULL, NULL, &at_once, &none) == 0);
    CHECK(ppoll(NULL, 0, &at_once, &none) == 0);
    return unused;
}

__attribute__((constructor)) static void wait_for_thread(void)
{
    pthread_t thread;
    struct timespec limit = {.tv_sec = time(NULL) + 5};
    CHECK(pthread_create(&thread, NULL, make_first_calls, NULL) == 0);
    if (pthread_timedjoin_np(thread, NULL, &limit) != 0)
        _exit(1);
}
