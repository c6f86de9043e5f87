#pragma once

// Made-up runs for the views' tests, pictures and benchmark. No GPU measured these.

#include "core/compare/compare.h"
#include "core/compare/ranking.h"
#include "core/store/history.h"
#include "remote/text.h"

#include <random>

namespace gpuci::testing {

inline const QString scriptedProject = "/scripted/project";

class RunScript {
public:
    explicit RunScript(int gpus, unsigned seed = 1)
        : m_gpus(gpus)
        , m_random(seed)
    {
    }

    int processes = 5;
    int samples = 200;
    QString suffix; ///< Makes every name long.

    /// Times with a long tail, on a timer with steps of 32 ns. Each further GPU is slower than the last.
    CaseResult row(const QString& benchmark, const Parameters& params, int gpu, double seconds)
    {
        CaseResult row;
        row.benchmark = benchmark + suffix;
        row.params = params;
        row.target = text("gpu{}{}", gpu + 1, suffix);
        row.device.name = text("Scripted Accelerator {}00 80GB{}", gpu + 1, suffix);
        std::tie(row.device.backend, row.device.arch, row.device.driver) = std::tuple("cuda", "sm_90", "550.54");
        std::tie(row.device.compiler, row.device.machine, row.device.peakBandwidth) = std::tuple("nvcc 12.6", "node" + suffix, 3.35e12);
        std::tie(row.cache, row.timer, row.launch, row.check) = std::tuple("cold", "events", "grid 4096, block 256", CheckState::Passed);
        std::tie(row.code.registers, row.code.occupancy) = std::tuple(32, 1);
        Metric& metric = row.metrics.emplace_back();
        std::normal_distribution<double> normal;
        std::exponential_distribution<double> tail;
        for (int process = 0; process < processes; ++process) {
            const double level = seconds * (1 + (0.3 * gpu)) * (1 + (0.0015 * normal(m_random)));
            Samples& values = metric.processes.emplace_back(static_cast<size_t>(samples));
            for (double& value : values)
                value = std::round(level * (1 + (0.006 * normal(m_random)) + (0.005 * tail(m_random))) / 32e-9) * 32e-9;
            row.conditions.emplace_back().clockMhz = 1980;
        }
        return row;
    }

    /// A run with sizes, variants and a yardstick, in which sgemm's tiled variant takes `slowdown` times as long.
    Run kernels(double slowdown = 1)
    {
        Run run;
        run.id = text("run-{}", m_random());
        run.project = scriptedProject;
        run.started = QDateTime::fromSecsSinceEpoch(1780000000, Qt::UTC);
        run.commit = {"4f9c2d81be77a0", "main" + suffix, "Unroll the inner loop" + suffix, {}, false};
        for (int gpu = 0; gpu < m_gpus; ++gpu) {
            for (const double n : {1 << 20, 1 << 22, 1 << 24, 1 << 26})
                run.results.emplace_back(row("saxpy", {{"N", numberText(n)}}, gpu, 3e-6 + (n * 4.3e-12))).bytes = 12 * n;
            for (const double n : {512, 1024, 2048, 4096})
                for (const int tile : {0, 8, 16, 32})
                    run.results.push_back(sgemm(gpu, n, tile, slowdown));
        }
        addRelatives(run.results);
        return run;
    }

    /// One of everything: slower, faster, doubtful, failed, skipped, new and removed.
    Run regression()
    {
        Run before = kernels();
        Run run = kernels(1.08);
        for (Samples& values : run.results[1].metrics.front().processes)
            for (double& value : values)
                value = std::round(value * 0.95 / 32e-9) * 32e-9;
        run.results[2].conditions[3].throttling << "power";
        run.results[2].conditions[3].clockMhz = 1755;
        run.results.push_back(row("softmax", {}, 0, 41e-6));
        run.results.back().check = CheckState::Unchecked;
        before.results.push_back(row("stencil", {}, 0, 77e-6));
        run.comparison = compare(before.results, run.results, {});
        run.comparison->baseline = "main" + suffix;
        return run;
    }

    CaseResult failure(const QString& benchmark, Status status, const QString& error)
    {
        CaseResult failed = row(benchmark, {}, 0, 1);
        std::tie(failed.status, failed.error) = std::tie(status, error);
        failed.metrics.clear();
        return failed;
    }

    /// A program with a speed that has a reference, a latency in milliseconds, and a counter.
    Run program()
    {
        Run run;
        std::normal_distribution<double> noise(1, 0.004);
        for (const int tokens : {100, 400, 1600}) {
            CaseResult& decode = run.results.emplace_back(failure("decode", Status::Pass, {}));
            decode.params = {{"TOKENS", QString::number(tokens)}};
            const auto add = [&](const QString& name, const QString& unit, double level) -> Metric& {
                Metric& metric = decode.metrics.emplace_back();
                std::tie(metric.name, metric.unit) = std::tie(name, unit);
                for (int process = 0; process < processes; ++process)
                    metric.processes.push_back({level * noise(m_random)});
                return metric;
            };
            Metric& speed = add("speed", "tok/s", 8.2 - (tokens * 0.0005));
            std::tie(speed.better, speed.reference) = std::pair(Better::Higher, 7.92);
            add("first token", "ms", 0.2 * tokens);
            add("peak memory", "MiB", 900 + tokens).counter = true;
        }
        compareWithReferences(run.results, {});
        return run;
    }

    /// Records `count` runs a day apart, in the last third of which sgemm is slower. Returns their ids, oldest first.
    QStringList record(int count)
    {
        History history;
        QStringList ids;
        for (int i = 0; i < count; ++i) {
            Run run = kernels(3 * i >= 2 * count ? 1.08 : 1);
            std::erase_if(run.results, [](const CaseResult& each) { return describe(each.params) != "variant=tiled N=1024 TILE=32"; });
            run.started = run.started.addDays(i - count);
            run.commit.hash = text("{:08x}{:08x}", m_random(), m_random());
            history.complete(run);
            ids << run.id;
        }
        return ids;
    }

private:
    CaseResult sgemm(int gpu, double n, int tile, double slowdown)
    {
        Parameters params{{"variant", tile == 0 ? "cublas" : "tiled"}, {"N", numberText(n)}};
        if (tile > 0)
            params.push_back({"TILE", QString::number(tile)});
        const double flops = 2 * n * n * n;
        const bool slowed = tile == 32 && slowdown != 1;
        CaseResult result =
            row("sgemm", params, gpu, (9e-6 + (flops / (tile == 0 ? 45e12 : 2.2e12 * std::sqrt(tile)))) * (slowed ? slowdown : 1));
        std::tie(result.flops, result.relativeTo) = std::tuple(flops, "cublas");
        std::tie(result.code.registers, result.code.spillBytes) = slowed ? std::pair(72, 96) : std::pair(40, 0);
        result.code.hash = slowed ? "9be41c07d2aa51f3" : "1d77f0a39c4be802";
        return result;
    }

    int m_gpus;
    std::mt19937 m_random;
};

} // namespace gpuci::testing
