/* Times a prime sieve with the phase harness, reads figures back, and prints the report itself. */
#include <lapwing/lapwing.h>

#include <stdlib.h>
#include <string.h>

enum {
    LIMIT = 4000000
};

struct sieve {
    unsigned char *composite;
    size_t primes;
};

static int load(void *context, uint64_t iteration)
{
    (void)iteration;
    struct sieve *sieve = context;
    sieve->composite = calloc(LIMIT, 1);
    return sieve->composite ? 0 : 1; /* Anything but 0 fails the phase. */
}

static int execute(void *context, uint64_t iteration)
{
    (void)iteration;
    struct sieve *sieve = context;
    LAPWING_BEGIN("mark");
    for (size_t factor = 2; factor * factor < LIMIT; factor++) {
        if (sieve->composite[factor])
            continue;
        for (size_t multiple = factor * factor; multiple < LIMIT; multiple += factor)
            sieve->composite[multiple] = 1;
    }
    LAPWING_NEXT("count");
    size_t primes = 0;
    for (size_t number = 2; number < LIMIT; number++)
        primes += !sieve->composite[number];
    sieve->primes = primes;
    LAPWING_END();
    return 0;
}

/* Runs after each `execute`, outside its time. */
static int reset(void *context, uint64_t iteration)
{
    (void)iteration;
    struct sieve *sieve = context;
    memset(sieve->composite, 0, LIMIT);
    return 0;
}

static int run_phases(struct sieve *sieve)
{
    int error = lapwing_phase_run("load", load, sieve, NULL, NULL);
    if (error)
        return error;

    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = 20;
    options.after = reset;
    lapwing_phase_result result = LAPWING_INIT(lapwing_phase_result);
    error = lapwing_phase_run("execute", execute, sieve, &options, &result);
    if (!error)
        printf("%zu primes below %d: first run %.2f ms, median %.2f ms\n", sieve->primes, LIMIT,
               (double)result.first_ns / 1e6, (double)result.p50_ns / 1e6);
    lapwing_phase_result_free(&result);
    return error;
}

static int print_figures(void)
{
    lapwing_profile *profile;
    int error = lapwing_profile_capture(&profile);
    if (error)
        return error;

    const char *const path[] = {"execute", "mark"};
    lapwing_scope_figures mark = LAPWING_INIT(lapwing_scope_figures);
    error = lapwing_profile_scope(profile, path, 2, &mark);
    if (!error) {
        printf("mark ran %llu times, in %.2f ms at most\n\n", (unsigned long long)mark.count,
               (double)mark.max_ns / 1e6);
        error = lapwing_profile_print(profile, stdout, NULL);
    }
    lapwing_profile_free(profile);
    return error;
}

int main(void)
{
    struct sieve sieve = {0};
    int error = run_phases(&sieve);
    free(sieve.composite);
    if (!error)
        error = print_figures();
    if (error)
        fprintf(stderr, "phases: %s\n", lapwing_strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
