// Usage: gbench [--benchmark_FLAG]... STEPS
// The same work twice, as `a` and `b`, under Google Benchmark.
#include "work.h"

#include <benchmark/benchmark.h>

#include <cstdlib>

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (argc != 2)
        return 2;
    const uint64_t steps = std::strtoull(argv[1], nullptr, 10);
    const auto measure = [steps](benchmark::State &state) {
        for (auto _ : state)
            benchmark::DoNotOptimize(work(steps));
    };
    for (const char *name : {"a", "b"})
        benchmark::RegisterBenchmark(name, measure)->Iterations(4);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
