/* Records 10 million scopes on 10,000 paths, each with a name of its own and a wide histogram. */
#include <lapwing/lapwing.h>

#include <pthread.h>
#include <stdio.h>

enum {
    THREADS = 2,
    STEPS = 500,
    BLOCKS = 100,
    LAYERS = 9,
    OPERATORS = 10,
    PATHS = BLOCKS * (1 + LAYERS * (1 + OPERATORS))
};

static char names[PATHS][48];

/* From nothing to a few microseconds. */
static void work(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    for (volatile uint64_t left = (*seed >> 58) << (*seed >> 40) % 6; left > 0;)
        left--;
}

static void run_block(int path, uint64_t *seed)
{
    LAPWING_SCOPE_DYNAMIC(names[path++]);
    for (int layer = 0; layer < LAYERS; layer++) {
        LAPWING_SCOPE_DYNAMIC(names[path++]);
        for (int i = 0; i < OPERATORS; i++) {
            LAPWING_SCOPE_DYNAMIC(names[path++]);
            work(seed);
        }
    }
}

static void *run_steps(void *seed)
{
    for (int step = 0; step < STEPS; step++)
        for (int block = 0; block < BLOCKS; block++)
            run_block(block * (PATHS / BLOCKS), seed);
    return NULL;
}

int main(void)
{
    for (int path = 0; path < PATHS; path++)
        snprintf(names[path], sizeof *names, "/model/blocks.%d/attention/MatMul_%d",
                 path / (PATHS / BLOCKS), path);
    pthread_t threads[THREADS];
    static uint64_t seeds[THREADS][16]; /* A cache line each. */
    for (int i = 0; i < THREADS; i++) {
        seeds[i][0] = (uint64_t)i;
        if (pthread_create(&threads[i], NULL, run_steps, seeds[i]) != 0)
            return 2;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
