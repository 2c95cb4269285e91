// Usage: gbench [--benchmark_FLAG]... STEPS
// The same work twice, as `a` and `b`, under Google Benchmark.
#include "work.h"

#include <benchmark/benchmark.h>

#include <cstdlib>

static uint64_t steps;

static void measure(benchmark::State &state)
{
    for (auto _ : state) // NOLINT(clang-analyzer-deadcode.DeadStores): the library's idiom.
        benchmark::DoNotOptimize(work(steps));
}

// NOLINTBEGIN(cert-err58-cpp): the library registers benchmarks in static constructors.
BENCHMARK(measure)->Name("a")->Iterations(4);
BENCHMARK(measure)->Name("b")->Iterations(4);
// NOLINTEND(cert-err58-cpp)

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (argc != 2)
        return 2;
    steps = std::strtoull(argv[1], nullptr, 10);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
