#include "app/terminal/result_view.h"

#include "app/terminal/console.h"
#include "app/terminal/result_table.h"
#include "core/report/units.h"

namespace gpuci {
namespace {

using console::Tone;

void printDevices(const Run& run)
{
    QStringList lines;
    for (const CaseResult& row : run.results) {
        const Device& device = row.device;
        QStringList facts{device.backend, device.gpu ? "" : "a CPU, not a GPU", device.backend == "opencl" ? "" : device.arch,
            device.driver.isEmpty() ? "" : "driver " + device.driver, device.backend == "opencl" ? "" : device.compiler};
        facts.removeAll("");
        if ((!device.machine.isEmpty() || row.status == Status::Pass) && device.name != device.arch)
            lines << text("{}: {} ({})", row.target, device.name, facts.join(", "));
    }
    lines.removeDuplicates();
    if (!lines.isEmpty())
        console::say(lines.join('\n') + '\n');
}

/// Says each thing once, however many rows it holds for.
class Remarks {
public:
    explicit Remarks(const Run& run)
        : m_severalTargets(
              std::ranges::any_of(run.results, [&](const CaseResult& row) { return row.target != run.results.front().target; }))
    {
    }

    void add(const CaseResult& row, const QString& words, Tone tone)
    {
        if (!m_positions.contains(words)) {
            m_positions[words] = m_remarks.size();
            m_remarks.push_back({words, tone, {}});
        }
        m_remarks[m_positions[words]].rows << row.label() + (m_severalTargets ? " on " + row.target : "");
    }

    void print()
    {
        std::ranges::stable_partition(m_remarks, [](const Remark& remark) { return remark.tone != Tone::Bad; });
        for (const Remark& remark : m_remarks) {
            const qsizetype more = remark.rows.size() - 3;
            const QString rows = remark.rows.mid(0, 3).join(", ") + (more > 0 ? text(" and {} more", more) : "");
            console::say(text("{}: {}", rows, QString(remark.words).replace('\n', "\n  ")), remark.tone);
        }
        if (!m_remarks.empty())
            console::say({});
    }

private:
    struct Remark {
        QString words;
        Tone tone;
        QStringList rows;
    };

    bool m_severalTargets;
    std::vector<Remark> m_remarks;
    QHash<QString, size_t> m_positions;
};

void remarkOnComparison(Remarks& remarks, const CaseResult& row, const Comparison& comparison, bool verbose)
{
    if (!comparison.reason.isEmpty())
        remarks.add(row, text("{}: {}", nameOf(comparison.verdict).replace('_', ' '), comparison.reason), Tone::Doubtful);
    const bool changed = comparison.verdict == Verdict::Slower || comparison.verdict == Verdict::Faster;
    QStringList causes;
    QStringList machine;
    for (const auto& [field, before, after] : comparison.differences) {
        const bool ofMachine = QStringList{"card", "multiprocessors", "memory", "power limit", "driver", "compiler"}.contains(field);
        const qsizetype shown = field == "code" || field == "source" ? 8 : -1;
        (ofMachine ? machine : causes) << text("{} {} -> {}", field, before.left(shown), after.left(shown));
    }
    if (!machine.isEmpty())
        remarks.add(row, "the machine differs from the baseline's: " + machine.join(", "), Tone::Doubtful);
    if (changed && comparison.identical)
        causes << "its code and launch are identical, so look to the machine";
    if ((changed || verbose) && !causes.isEmpty())
        remarks.add(row, text("{}: {}", nameOf(comparison.verdict), causes.join(", ")),
            comparison.verdict == Verdict::Slower ? Tone::Bad : Tone::Plain);
}

void printRemarks(const Run& run, bool verbose)
{
    Remarks remarks(run);
    for (const CaseResult& row : run.results) {
        if (!row.assumptions.isEmpty())
            remarks.add(row, "assumed " + row.assumptions.join("; "), Tone::Plain);
        QStringList shares;
        for (const auto& [kernel, share] : row.shares)
            shares << text("{} {:.0f}%", kernel, 100 * share);
        if (shares.size() > (verbose ? 0 : 1))
            remarks.add(row, "kernels: " + shares.mid(0, 8).join(", "), Tone::Plain);
        for (const QString& warning : row.warnings)
            remarks.add(row, "warning: " + warning, Tone::Doubtful);
        if (!row.error.isEmpty())
            remarks.add(row, text("{}:{}{}", statusWords(row), row.error.contains('\n') ? '\n' : ' ', row.error),
                row.failed() ? Tone::Bad : Tone::Faint);
        for (const Metric& metric : row.metrics)
            if (metric.comparison)
                remarkOnComparison(remarks, row, *metric.comparison, verbose);
    }
    for (const CaseResult& row : run.comparison ? run.comparison->removed : std::vector<CaseResult>())
        remarks.add(row, "removed: only the baseline has it", Tone::Faint);
    remarks.print();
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

ExitCode present(const Run& run, const Options& options)
{
    const Outcome outcome(run, options.allowInconclusive);
    printDevices(run);
    printResultTable(run, options.verbose);
    printRemarks(run, options.verbose);
    console::say(outcome.headline,
        outcome.code == ExitCode::Passed          ? Tone::Good
            : outcome.code == ExitCode::Undecided ? Tone::Doubtful
                                                  : Tone::Bad);
    for (const auto& [format, destination] : options.reports)
        console::writeReport(destination, render(format, run));
    return outcome.code;
}

} // namespace gpuci
