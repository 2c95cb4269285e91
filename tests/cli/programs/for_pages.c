/* Records what a page's tests ask for: phases NAME, killed, or runs COUNT. */
#include <lapwing/lapwing.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LOADED_BYTES = 32 << 20,
    RUNS = 120,
    SLOW_RUN = 70
};

static void spin(int64_t ns)
{
    for (int64_t until = lapwing_now_ns() + ns; lapwing_now_ns() < until;) {
    }
}

static char *touch(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
                0);
}

static int load(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    touch(LOADED_BYTES);
    return munmap(touch(LOADED_BYTES), LOADED_BYTES);
}

static int work(void *name, uint64_t iteration)
{
    LAPWING_SCOPE_DYNAMIC(name);
    spin(iteration == SLOW_RUN ? 300000000 : 100000 + 1000 * (int64_t)(iteration * 7 % 50));
    return 0;
}

static int rest(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    return 0;
}

static int run(const char *name, lapwing_run_callback callback, void *context, uint64_t runs)
{
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = runs;
    return lapwing_phase_run(name, callback, context, &options, NULL);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "runs") == 0)
        return run("execute", rest, NULL, strtoull(argv[2], NULL, 10));
    if (argc == 3)
        return run("load", load, NULL, 1) || run(argv[2], work, argv[2], 3) ||
               run("execute", work, argv[2], RUNS);
    LAPWING_END(); /* For a warning. */
    LAPWING_SCOPE("serve");
    work("request", 0);
    LAPWING_SCOPE("decode");
    return raise(SIGKILL);
}
