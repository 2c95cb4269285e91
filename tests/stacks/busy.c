/* For builds that cannot be sampled. It runs in two threads, allocates and prints. */
#include "truth.h"

#include <pthread.h>

APART static void *compute(void *unused)
{
    void *volatile block = malloc(100);
    SPIN(150 * MS);
    free(block);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, compute, NULL) == 0);
    compute(NULL);
    CHECK(pthread_join(thread, NULL) == 0);
    puts("done");
}
