#include "core/report/remarks.h"

#include "core/analysis/edits.h"
#include "core/analysis/roofline.h"
#include "core/compare/matching.h"
#include "core/format/plain_text.h"
#include "core/format/wording.h"
#include "remote/text.h"

#include <QHash>
#include <QRegularExpression>

namespace gpuci::report {
namespace {

/// PyTorch's names run to hundreds of characters, most of them namespaces.
QString shortKernelName(QString name)
{
    constexpr int most = 90;
    static const QRegularExpression scope(R"(\w+::)");
    return name.size() > most ? oneLine(name.remove(scope), most) : name;
}

using Topic = Remark::Topic;

class Remarks {
public:
    Remarks(const Run& run, bool verbose)
        : m_edits(run)
        , m_verbose(verbose)
        , m_severalTargets(
              std::ranges::any_of(run.results, [&](const CaseResult& row) { return row.target != run.results.front().target; }))
    {
    }

    void addAbout(const CaseResult& row)
    {
        if (!row.assumptions.isEmpty())
            add(row, {Topic::Note, "assumed " + row.assumptions.join("; "), Tone::Plain});
        QStringList shares;
        for (const auto& [kernel, share] : row.shares)
            shares << text("{} {:.0f}%", m_verbose ? kernel : shortKernelName(kernel), 100 * share);
        if (shares.size() > (m_verbose ? 0 : 1))
            add(row, {Topic::Note, "kernels: " + shares.mid(0, 8).join(", "), Tone::Plain});
        if (!row.autotuned.isEmpty())
            add(row, {Topic::Note, "autotuned: " + row.autotuned, Tone::Plain});
        for (const QString& warning : row.warnings)
            add(row, {Topic::Note, "warning: " + warning, Tone::Doubtful});
        if (!row.error.isEmpty())
            add(row,
                {row.failed() ? Topic::Failure : Topic::Note,
                    text("{}:{}{}", statusWords(row), row.error.contains('\n') ? '\n' : ' ', row.error),
                    row.failed() ? toneOf(row) : Tone::Faint});
        if (!row.artifacts.isEmpty())
            add(row, {Topic::Note, "artifacts: " + row.artifacts.join(", "), Tone::Plain});
        if (const std::optional<Placement> place = placeOnRoofline(row); place && !place->excess.isEmpty() && !row.profile)
            add(row, {Topic::Reason, text("above the {} ceiling: {}", place->roofName(), place->excess), Tone::Plain});
        if (row.builtOnly() && row.counterpart)
            addAboutBuild(row);
        for (const Metric& metric : row.metrics)
            if (metric.comparison)
                addAbout(row, *metric.comparison);
    }

    void add(const CaseResult& row, const Remark& remark)
    {
        if (!m_positions.contains(remark.words)) {
            m_positions[remark.words] = all.size();
            all.push_back(remark);
        }
        const QString subject = row.label() + (m_severalTargets ? " on " + row.target : "");
        if (QStringList& rows = all[m_positions[remark.words]].rows; !rows.endsWith(subject))
            rows << subject;
    }

    std::vector<Remark> all;

private:
    void addAboutBuild(const CaseResult& row)
    {
        std::vector<Difference> differences = differencesFromCounterpart(row);
        std::erase_if(differences, isHash);
        if (const QString causes = causeWords(differences); !causes.isEmpty())
            add(row, {Topic::Reason, causes, Tone::Plain});
        if (!row.code.hash.isEmpty() && row.code.hash == row.counterpart->code.hash)
            add(row, {Topic::Note, "its generated code is the same as the baseline's", Tone::Plain});
        else if (row.code.listing.isEmpty() || row.counterpart->code.listing.isEmpty())
            add(row, {Topic::Note, "its toolchain gave no generated code to show", Tone::Doubtful});
    }

    void addAbout(const CaseResult& row, const Comparison& comparison)
    {
        const QString verdict = verdictWords(comparison.verdict);
        if (!comparison.reason.isEmpty())
            add(row, {Topic::Reason, text("{}: {}", verdict, comparison.reason), Tone::Doubtful});
        if (const QString machine = machineWords(comparison); !machine.isEmpty())
            add(row, {Topic::Note, "the machine differs from the baseline's: " + machine, Tone::Doubtful});
        const bool slower = comparison.verdict == Verdict::Slower;
        if (const QString causes = causeWords(comparison, editWords(m_edits.of(row)));
            !causes.isEmpty() && (slower || comparison.verdict == Verdict::Faster || m_verbose))
            add(row, {Topic::Reason, text("{}: {}", verdict, causes), slower ? Tone::Bad : Tone::Plain});
    }

    Edits m_edits;
    bool m_verbose;
    bool m_severalTargets;
    QHash<QString, size_t> m_positions;
};

} // namespace

QString Remark::subjects() const
{
    return rows.mid(0, 3).join(", ") + (rows.size() > 3 ? text(" and {} more", rows.size() - 3) : "");
}

std::vector<Remark> remarksOn(const Run& run, bool verbose)
{
    Remarks remarks(run, verbose);
    for (const CaseResult& row : run.results)
        remarks.addAbout(row);
    if (run.comparison)
        for (const CaseResult& row : run.comparison->removed)
            remarks.add(row, {Topic::Note, "removed: only the baseline has it", Tone::Faint});
    return std::move(remarks.all);
}

} // namespace gpuci::report
