#include "app/terminal/result_view.h"

#include "app/terminal/console.h"
#include "app/terminal/insight_view.h"
#include "app/terminal/result_table.h"
#include "core/analysis/timeline.h"
#include "core/format/wording.h"
#include "core/report/gpu_tables.h"
#include "core/report/remarks.h"
#include "core/report/tables.h"
#include "views/plots/svg_plotter.h"

namespace gpuci {
namespace {

using console::Tone;

void printDevices(const Run& run)
{
    QStringList lines;
    for (const CaseResult& row : run.results) {
        const Device& device = row.device;
        if ((!device.machine.isEmpty() || row.status == Status::Pass) && device.name != device.arch)
            lines << text("{}: {} ({})", row.target, device.name, deviceWords(device));
    }
    lines.removeDuplicates();
    if (!lines.isEmpty())
        console::say(lines.join('\n') + '\n');
}

void printRemarks(const Run& run, bool verbose)
{
    std::vector<report::Remark> remarks = report::remarksOn(run, verbose);
    // On a terminal the eye starts at the end.
    std::ranges::stable_partition(remarks, [](const report::Remark& remark) { return remark.tone != Tone::Bad; });
    for (const report::Remark& remark : remarks)
        console::say(text("{}: {}", remark.subjects(), QString(remark.words).replace('\n', "\n  ")), remark.tone);
    if (!remarks.empty())
        console::say({});
}

void printGpuComparison(const GpuComparison& comparison)
{
    if (comparison.gpus.empty())
        return;
    for (const report::Table& table : report::heatMaps(comparison, 6))
        console::print(table);
    console::print(report::speedTable(comparison));
    for (const QString& caveat : comparison.caveats())
        console::say(caveat, Tone::Faint);
    console::say(comparison.headline() + ".\n");
}

/// It is only known after the run, which a slip must not cost.
void warnOfUnknownReference(const GpuComparison& comparison, const QString& wanted)
{
    QStringList names;
    std::ranges::transform(comparison.gpus, std::back_inserter(names), &GpuScore::name);
    if (!wanted.isEmpty() && !names.isEmpty() && !comparison.reference().gpu.answersTo(wanted))
        console::warn({text(
            "--reference-gpu {} names no GPU that measured, so the first is the reference. They are: {}.", wanted, names.join(", "))});
}

/// One report that cannot be written does not cost the others.
void writeReports(const Run& run, const Options& options)
{
    QStringList problems;
    for (const auto& [format, destination] : options.reports) {
        try {
            console::writeReport(destination, renderWithPlots(format, run));
        } catch (const InputError& error) {
            problems << error.what();
        }
    }
    if (!problems.isEmpty())
        throw std::runtime_error(problems.join('\n').toStdString());
}

} // namespace

void prepareOutputs(const Options& options)
{
    QStringList taken;
    for (const auto& [format, destination] : options.reports) {
        const QFileInfo file(destination);
        const QString place = destination == "-" ? destination : QDir::cleanPath(file.absoluteFilePath());
        if (taken.contains(place))
            throw InputError(
                text("two reports would go to {}. Give each a file of its own.", place == "-" ? "standard output" : destination));
        taken << place;
        if (destination == "-")
            console::reserveStandardOutput();
        else if (file.isDir() || !QDir().mkpath(file.path()) || !QFileInfo(file.exists() ? file.filePath() : file.path()).isWritable())
            throw InputError({destination}, "cannot write a file there. Choose another path.");
    }
}

QByteArray renderWithPlots(Format format, const Run& run)
{
    if (format != Format::Html)
        return render(format, run);
    views::SvgPlotter plotter;
    return render(format, run, &plotter);
}

void printRents(const std::vector<Rent>& rents)
{
    console::print(report::rentTable(rents));
    for (const Rent& rent : rents)
        if (!rent.problem.isEmpty())
            console::error(rent.problem);
}

ExitCode present(const Run& run, const Options& options)
{
    if (!options.referenceGpu.isEmpty() && run.referenceGpu != options.referenceGpu) {
        Run chosen = run;
        chosen.referenceGpu = options.referenceGpu;
        return present(chosen, options);
    }
    const report::Findings findings(run);
    warnOfUnknownReference(findings.summary.gpuComparison(), run.referenceGpu);
    for (const QString& change : report::changedSettingsOf(run))
        console::say("warning: " + change, Tone::Doubtful);
    printDevices(run);
    if (!run.tuning || options.verbose) // its finalists have a table of their own
        printResultTable(findings.summary, options.verbose);
    console::print(report::sweepTable(findings.summary));
    console::print(report::counterTable(findings));
    if (options.slowest > 0)
        printSlowest(run, options.slowest);
    printDifferences(run, options.verbose);
    printProfiles(run);
    printGpuComparison(findings.summary.gpuComparison());
    printRemarks(run, options.verbose);
    printSearch(run, options.verbose);
    printRents(run.rents);
    console::say(findings.outcome.headline, report::toneOf(findings.outcome.code));
    if (options.reports.contains(Format::Trace)
        && std::ranges::all_of(run.results, [](const CaseResult& row) { return !hasSpans(row.profile); }))
        console::warn({"the trace is empty. Only `profile` records timelines, and only on NVIDIA GPUs."});
    writeReports(run, options);
    return findings.outcome.code;
}

} // namespace gpuci
