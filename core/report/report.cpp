#include "core/report/report.h"

#include "core/format/plain_text.h"
#include "core/report/gpu_tables.h"
#include "core/report/writers.h"
#include "core/result/result_json.h"

#include <QJsonArray>
#include <QJsonObject>
#include <array>

namespace gpuci {

std::span<const FormatInfo> formats()
{
    static constexpr auto all = std::to_array<FormatInfo>({
        {Format::Json, "--json", "JSON", "json"},
        {Format::Markdown, "--markdown", "Markdown", "md"},
        {Format::Html, "--html", "HTML", "html"},
        {Format::JUnit, "--junit", "JUnit XML", "xml"},
        {Format::Csv, "--csv", "CSV by case", "csv"},
        {Format::SamplesCsv, "--samples-csv", "CSV of raw samples", "csv"},
        {Format::Bencher, "--bencher", "JSON for Bencher", "json"},
        {Format::ActionBenchmark, "--action-benchmark", "JSON for github-action-benchmark", "json"},
        {Format::Trace, "--trace", "Timelines for Perfetto", "json"},
    });
    return all;
}

QByteArray render(Format format, const Run& run, Plotter* plotter)
{
    using namespace report;
    switch (format) {
    case Format::Json: break;
    case Format::Markdown: return markdown(Findings(run));
    case Format::Html: return html(Findings(run), plotter);
    case Format::JUnit: return junit(Findings(run));
    case Format::Csv: return csv(run);
    case Format::SamplesCsv: return samplesCsv(run);
    case Format::Bencher: return bencher(Findings(run));
    case Format::ActionBenchmark: return actionBenchmark(Findings(run));
    case Format::Trace: return trace(run);
    }
    const QJsonArray gpus = gpusOf(run.results).size() > 1 ? gpuSummaryJson(Summary(run).gpuComparison()) : QJsonArray();
    return inertJson(gpus.isEmpty() ? toJson(run) : toJson(run, {{"gpu_summary", gpus}}));
}

} // namespace gpuci
