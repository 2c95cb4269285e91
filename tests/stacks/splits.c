/* Runs in three functions, and waits in four for different things. */
#include "truth.h"

#include <pthread.h>
#include <sys/wait.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

APART static void run_long(void)
{
    SPIN(500 * MS); /* The hottest line. */
}

APART static void run_medium(void)
{
    SPIN(300 * MS);
}

APART static void run_short(void)
{
    SPIN(100 * MS);
}

APART static void wait_sleep(void)
{
    sleep_ns(600 * MS);
}

APART static void wait_lock(void)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
}

APART static void wait_read(void)
{
    char byte;
    CHECK(read(ends[0], &byte, 1) == 1);
}

APART static void wait_child(pid_t child)
{
    CHECK(waitpid(child, NULL, 0) == child);
}

static void *keep_waiting(void *unused)
{
    CHECK(pthread_mutex_lock(&lock) == 0 && write(ends[1], "", 1) == 1);
    sleep_ns(450 * MS);
    CHECK(pthread_mutex_unlock(&lock) == 0);
    sleep_ns(300 * MS);
    CHECK(write(ends[1], "", 1) == 1);
    return unused;
}

int main(void)
{
    MEASURE(run_long, );
    MEASURE(wait_sleep, );
    MEASURE(run_medium, );
    pthread_t helper;
    char byte;
    CHECK(pipe(ends) == 0 && pthread_create(&helper, NULL, keep_waiting, NULL) == 0);
    CHECK(read(ends[0], &byte, 1) == 1);
    MEASURE(wait_lock, );
    MEASURE(wait_read, );
    CHECK(pthread_join(helper, NULL) == 0);
    MEASURE(run_short, );
    pid_t child = fork();
    if (child == 0)
        sleep_ns(150 * MS);
    else
        MEASURE(wait_child, child);
}
