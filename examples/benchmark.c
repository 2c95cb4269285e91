/* Times a hash that takes nanoseconds, then asks which of two loop orders sums a matrix faster. */
#include <lapwing/lapwing.h>

#include <stdio.h>

enum {
    SIDE = 512
};

static unsigned matrix[SIDE][SIDE];

static int hash(void *context, uint64_t iteration)
{
    (void)context;
    uint64_t value = iteration;
    for (int round = 0; round < 8; round++)
        value = (value ^ value >> 29) * 0x9e3779b97f4a7c15U;
    LAPWING_DO_NOT_OPTIMIZE(value);
    return 0;
}

static int sum_by_rows(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    unsigned sum = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            sum += matrix[row][column];
    LAPWING_DO_NOT_OPTIMIZE(sum);
    return 0;
}

static int sum_by_columns(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    unsigned sum = 0;
    for (int column = 0; column < SIDE; column++)
        for (int row = 0; row < SIDE; row++)
            sum += matrix[row][column];
    LAPWING_DO_NOT_OPTIMIZE(sum);
    return 0;
}

static int time_hash(void)
{
    lapwing_bench_result result = LAPWING_INIT(lapwing_bench_result);
    int error = lapwing_bench_run("hash", hash, NULL, NULL, &result);
    if (!error)
        printf("A hash takes %.1f ns.\n", result.p50_ns);
    return error;
}

static int compare_sums(void)
{
    const lapwing_candidate candidates[] = {{.name = "columns", .callback = sum_by_columns},
                                            {.name = "rows", .callback = sum_by_rows}};
    lapwing_bench_options options = LAPWING_INIT(lapwing_bench_options);
    options.items = SIDE * SIDE;
    lapwing_bench_result results[2] = {LAPWING_INIT(lapwing_bench_result)};
    int error = lapwing_bench_compare("sum", candidates, 2, &options, results);
    if (!error && results[1].verdict == LAPWING_VERDICT_FASTER)
        printf("Rows take %.2f of the time of columns.\n", results[1].ratio);
    return error;
}

int main(void)
{
    for (unsigned i = 0; i < SIDE * SIDE; i++)
        matrix[i / SIDE][i % SIDE] = i;
    LAPWING_DO_NOT_OPTIMIZE(matrix);

    int error = time_hash();
    if (!error)
        error = compare_sums();
    if (error) {
        fprintf(stderr, "benchmark: %s\n", lapwing_strerror(error));
        return 1;
    }
    putchar('\n');
    return lapwing_report_print(stdout, NULL) != 0;
}
