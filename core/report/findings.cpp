#include "core/report/findings.h"

#include "remote/text.h"

#include <QSet>

namespace gpuci::report {
namespace {

/// A target can run one case on several back ends, architectures or cards.
QStringList gpuNames(const std::vector<CaseResult>& rows)
{
    QStringList names;
    QStringList labels;
    for (const CaseResult& row : rows) {
        names << (row.target.isEmpty() ? row.device.name : row.target);
        labels << row.label();
    }
    for (const auto detail : {&Device::backend, &Device::name, &Device::arch}) {
        QHash<std::pair<QString, QString>, QString> first;
        QSet<QString> ambiguous;
        for (qsizetype i = 0; i < names.size(); ++i) {
            const QString& own = rows[static_cast<size_t>(i)].device.*detail;
            if (*first.insert({names[i], labels[i]}, first.value({names[i], labels[i]}, own)) != own)
                ambiguous << names[i];
        }
        for (qsizetype i = 0; i < names.size(); ++i)
            if (ambiguous.contains(names[i]))
                names[i] = (names[i] + ' ' + rows[static_cast<size_t>(i)].device.*detail).trimmed();
    }
    return names;
}

std::vector<Finding> findingsOf(const std::vector<CaseResult>& rows)
{
    const QStringList gpus = gpuNames(rows);
    std::vector<Finding> findings;
    for (size_t i = 0; i < rows.size(); ++i) {
        const CaseResult& row = rows[i];
        const QString& gpu = gpus[static_cast<qsizetype>(i)];
        const size_t before = findings.size();
        for (const Metric& metric : row.metrics)
            if (row.status == Status::Pass && !metric.counter)
                findings.push_back({&row, &metric, row.label() + (metric.name == "time" ? "" : ": " + metric.name), gpu,
                    std::make_shared<const Figure>(row, metric)});
        if (findings.size() == before)
            findings.push_back({&row, nullptr, row.label(), gpu});
    }
    QHash<std::pair<QString, QString>, int> seen;
    for (Finding& finding : findings)
        if (const int count = ++seen[{finding.name, finding.gpu}]; count > 1)
            finding.name += text(" ({})", count);
    return findings;
}

} // namespace

QString Finding::title() const
{
    return gpu.isEmpty() ? name : name + " on " + gpu;
}

Findings::Findings(const Run& whole)
    : run(whole)
    , outcome(whole)
    , all(findingsOf(whole.results))
    , worstFirst(all)
{
    std::ranges::stable_sort(worstFirst, {}, [](const Finding& each) { return gravityOrder(*each.row, each.metric); });
    for (const Finding& finding : worstFirst) {
        const Verdict verdict = finding.comparison() != nullptr ? finding.comparison()->verdict : Verdict::New;
        if (finding.row->failed())
            failed.push_back(finding);
        else if (verdict == Verdict::Slower)
            slower.push_back(finding);
        else if (verdict == Verdict::Faster)
            faster.push_back(finding);
        else if (verdict == Verdict::Inconclusive || verdict == Verdict::NotComparable)
            undecided.push_back(finding);
        else
            others.push_back(finding);
    }
}

} // namespace gpuci::report
