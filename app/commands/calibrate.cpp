#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "app/terminal/console.h"
#include "app/terminal/result_view.h"
#include "core/compare/calibration.h"
#include "core/format/units.h"

namespace gpuci::commands {

ExitCode calibrate(const Options& options)
{
    const int processes = options.processes.value_or(processesForVerdict);
    if (processes < 2)
        throw InputError("a verdict needs at least two processes a side. Raise --processes.");
    prepareOutputs(options);
    Request request = requestFor(options);
    request.baseline = Baseline{{"itself"}, {request.candidate}};
    const Judging judging = request.judging();
    request.settings.processes = processes * options.rounds;
    request.settings.skipIdenticalCode = false;
    request.settings.maxAnalyses = 1;
    request.settings.renewCeilings = true;

    Engine engine;
    const Measured measured = runOnTerminal(engine, request, options, false);
    const ExitCode code = present(measured.run, options);
    console::Table table({"Benchmark", "Target", ">Time", ">Spread", ">False alarms", ">Undecided", ">Smallest change seen"});
    int comparisons = 0;
    int alarms = 0;
    for (const Calibration& each : gpuci::calibrate(measured.baseline, measured.run.results, processes, judging)) {
        const Metric& metric = each.row->metrics.front();
        comparisons += each.comparisons;
        alarms += each.falseAlarms;
        table.add(
            {{each.row->label()}, {each.row->target}, {formatValue(metric.value(), metric.unit)}, {text("{:.2f}%", 100 * each.spread)},
                {text("{} of {} ({:.0f}%)", each.falseAlarms, each.comparisons, 100.0 * each.falseAlarms / each.comparisons),
                    each.falseAlarms > 0 ? console::Tone::Bad : console::Tone::Plain},
                {text("{} of {}", each.undecided, each.comparisons)}, {text("{:.2f}%", 100 * each.smallestChange)}});
    }
    console::say(text("\nThe same processes, compared {} a side at a time:\n", processes));
    table.print();
    console::say(text("\n{} false alarms in {} comparisons.", alarms, comparisons)
        + (alarms == 0 && comparisons > 3
                ? text(" The true rate is below {:.1f}% (95% confidence).", 100 * (1 - std::pow(0.05, 1.0 / comparisons)))
                : ""));
    // Noise is what was asked about, so finding some is no failure.
    return withoutVerdict(code);
}

} // namespace gpuci::commands
