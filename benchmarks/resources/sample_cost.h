/* What a sample of the CPU and the RSS costs, in turns with its bare system calls. */
#ifndef BENCH_SAMPLE_COST_H
#define BENCH_SAMPLE_COST_H

struct sample_cost {
    double ratio, sample_us, bare_us;
};

struct sample_cost measure_sample(void);

#endif
