// A suite for the real Google Benchmark. Its times are set by hand, so that tests can know them.

#include <benchmark/benchmark.h>
#include <cmath>
#include <cstdlib>
#include <unistd.h>

static void copy(benchmark::State& state)
{
    const char* factor = std::getenv("FACTOR");
    const double noise = 1 + (getpid() % 997 * 1e-6);
    for (auto _ : state)
        state.SetIterationTime(static_cast<double>(state.range(0)) * 1e-9 * noise * (factor != nullptr ? std::atof(factor) : 1));
    state.SetBytesProcessed(state.iterations() * state.range(0));
    state.SetComplexityN(state.range(0));
    state.counters["misses"] = 12;
    state.counters["undefined"] = NAN;
    state.counters["endless"] = -INFINITY;
    state.SetLabel("NaN, \"Infinity\"");
}
BENCHMARK(copy)->Arg(1000)->Arg(4000)->UseManualTime()->Iterations(4)->Unit(benchmark::kMicrosecond)->Complexity();

static void broken(benchmark::State& state)
{
    state.SkipWithError("no device: NaN");
}
BENCHMARK(broken);

static void twin(benchmark::State& state, double seconds)
{
    for (auto _ : state)
        state.SetIterationTime(seconds);
}
BENCHMARK_CAPTURE(twin, a, 1.0)->UseManualTime()->Iterations(1);
BENCHMARK_CAPTURE(twin, a, 2.0)->UseManualTime()->Iterations(1);
BENCHMARK_CAPTURE(twin, a, 3.0)->UseManualTime()->Iterations(1);

BENCHMARK_MAIN();
