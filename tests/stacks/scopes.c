/* Calls the same function under different scopes. A truth's name is the path of its scope. */
#include "truth.h"

#include <lapwing/lapwing.h>
#include <pthread.h>
#include <sys/wait.h>

APART static void compute(const char *path, int64_t ms)
{
    struct moment before = read_moment();
    SPIN(ms * MS);
    print_truth(path, before);
}

APART static void rest(void)
{
    sleep_ns(200 * MS);
}

static void *run_worker(void *unused)
{
    LAPWING_SCOPE("worker");
    compute("worker", 150);
    return unused;
}

int main(void)
{
    compute("none", 100);
    {
        LAPWING_SCOPE("outer");
        LAPWING_BEGIN("first");
        compute("outer;first", 250);
        LAPWING_NEXT("second");
        compute("outer;second", 150);
        rest();
        LAPWING_END();
        compute("outer", 100);
    }
    {
        LAPWING_PHASE("load");
        compute("load", 150);
    }
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, run_worker, NULL) == 0 && pthread_join(worker, NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        LAPWING_SCOPE("child");
        compute("child", 150);
    } else {
        CHECK(waitpid(child, NULL, 0) == child);
    }
}
