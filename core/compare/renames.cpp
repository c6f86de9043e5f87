#include "core/compare/renames.h"

#include "core/format/units.h"
#include "core/import/import.h"

namespace gpuci {
namespace {

/// Rows that may be each other have the same one. Empty for a row that it does not apply to.
using Signature = QString (*)(const CaseResult&, const Ancestor*);

/// Under other names for its parameters.
QString byValues(const CaseResult& row, const Ancestor* /*ancestor*/)
{
    QStringList values;
    for (const Parameter& parameter : row.params)
        values << canonical(parameter.value);
    values.sort();
    return row.benchmark + QChar(0) + values.join(QChar(0));
}

/// With another word for what it times. Another number, or another matrix value, is another problem.
QString byNumbers(const CaseResult& row, const Ancestor* ancestor)
{
    Parameters params = row.params;
    for (Parameter& parameter : params)
        if (!toNumber(parameter.value) && parameter.name != "variant" && (ancestor == nullptr || !ancestor->axes.contains(parameter.name)))
            parameter.value.clear();
    return row.benchmark + QChar(0) + identity(params) + identity(row.inputs);
}

/// As another kernel of the same bare file, or another imported benchmark.
QString bySource(const CaseResult& row, const Ancestor* ancestor)
{
    if (row.isProgram() || (ancestor != nullptr && ancestor->name.first != row.source))
        return {};
    if (row.source.isEmpty() && !isImported(row))
        return {};
    return row.source.section('/', -1) + QChar(0) + identity(row.params) + identity(row.inputs);
}

std::vector<Metric*> metricsOnlyIn(std::vector<Metric>& metrics, const std::vector<Metric>& others)
{
    std::vector<Metric*> only;
    for (Metric& metric : metrics)
        if (!metric.counter && std::ranges::count(others, metric.name, &Metric::name) == 0)
            only.push_back(&metric);
    return only;
}

void guessMetric(CaseResult& old, const CaseResult& now)
{
    const std::vector<Metric*> lost = metricsOnlyIn(old.metrics, now.metrics);
    std::vector<Metric> present = lost.size() == 1 ? now.metrics : std::vector<Metric>();
    const std::vector<Metric*> gained = metricsOnlyIn(present, old.metrics);
    if (gained.size() == 1 && conversionFactor(lost[0]->unit, gained[0]->unit) && lost[0]->better == gained[0]->better)
        old.pairing.guessedFrom = "metric " + std::exchange(lost[0]->name, gained[0]->name);
}

} // namespace

std::map<const CaseResult*, QString> guessRenames(
    std::span<CaseResult* const> baseline, std::span<const CaseResult* const> candidate, const Lineage& lineage)
{
    QHash<CaseId, const CaseResult*> present;
    QSet<CaseId> former;
    for (const CaseResult* row : candidate)
        present.insert(row->caseId(), row);
    for (const CaseResult* row : baseline)
        former << row->caseId();

    std::map<const CaseResult*, QString> ambiguous;
    for (const Signature signature : {byValues, byNumbers, bySource}) {
        // Each list holds rows by their case, since several targets give the same one.
        std::map<QString, std::pair<std::map<CaseId, std::vector<CaseResult*>>, std::map<CaseId, std::vector<const CaseResult*>>>> groups;
        const auto groupOf = [&](const CaseResult& row) {
            const QString key = row.failed() || !row.error.isEmpty() ? QString() : signature(row, lineage.of(row));
            return key.isEmpty() ? nullptr : &groups[row.device.backend + key];
        };
        for (CaseResult* row : baseline)
            if (auto* group = present.contains(row->caseId()) ? nullptr : groupOf(*row))
                group->first[row->caseId()].push_back(row);
        for (const CaseResult* row : groups.empty() ? std::span<const CaseResult* const>() : candidate)
            if (auto* group = former.contains(row->caseId()) ? nullptr : groupOf(*row))
                group->second[row->caseId()].push_back(row);

        for (const auto& [key, group] : groups) {
            const auto& [lost, gained] = group;
            for (const auto& [gainedKey, rows] : gained) {
                if (lost.size() == 1 && gained.size() == 1 && lost.begin()->second.front()->status == Status::Pass) {
                    former << gainedKey;
                    for (CaseResult* old : lost.begin()->second) {
                        old->pairing.guessedFrom = old->label();
                        std::tie(old->benchmark, old->params) = std::tie(rows.front()->benchmark, rows.front()->params);
                    }
                } else if (!lost.empty()) {
                    for (const CaseResult* row : rows)
                        ambiguous[row] = lost.begin()->second.front()->label();
                }
            }
        }
    }
    for (CaseResult* row : baseline)
        if (const CaseResult* now = present.value(row->caseId()))
            guessMetric(*row, *now);
    return ambiguous;
}

} // namespace gpuci
