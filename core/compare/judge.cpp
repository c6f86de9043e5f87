#include "core/compare/judge.h"

#include "core/compare/lost_rows.h"
#include "core/compare/matching.h"
#include "core/compare/renames.h"
#include "core/plan/loosening.h"
#include "core/result/outcome.h"
#include "core/result/unjudged.h"

namespace gpuci {
namespace {

QString firstFew(const QStringList& names)
{
    constexpr qsizetype most = 5;
    return names.mid(0, most).join(", ") + (names.size() > most ? text(" and {} more", names.size() - most) : "");
}

bool anyHas(const CaseResult& row, Verdict verdict)
{
    return std::ranges::any_of(row.metrics, [&](const Metric& each) { return each.comparison && each.comparison->verdict == verdict; });
}

/// A new parameter that the baseline does not read gives several rows one counterpart, and only one of them is its successor.
/// Where all are slower, that one is too.
void doubtUnreadParameters(std::vector<CaseResult>& rows, const Matching& matching)
{
    QHash<RowId, std::vector<size_t>> groups;
    for (size_t i = 0; i < rows.size(); ++i) {
        const CaseResult* old = matching.counterparts[i];
        if (old == nullptr || old->pairing.unreadParams.isEmpty())
            continue;
        Parameters params = rows[i].params;
        std::erase_if(params, [&](const Parameter& each) { return old->pairing.unreadParams.contains(each.name); });
        groups[{{rows[i].benchmark, params}, rows[i].target, {}}].push_back(i);
    }
    for (const std::vector<size_t>& group : groups)
        if (!std::ranges::all_of(group, [&](size_t i) { return anyHas(rows[i], Verdict::Slower); }))
            for (const size_t i : group)
                withhold(rows[i], Verdict::Slower,
                    text("it is slower than the baseline, whose sources do not read {}, so this may be other work. Add first the one value "
                         "that stands for what the baseline did.",
                        matching.counterparts[i]->pairing.unreadParams.join(", ")));
}

void applyLineage(CaseResult& row, const CaseResult* old, const Ancestor* ancestor)
{
    QString former = old != nullptr ? old->pairing.guessedFrom : QString();
    const bool guessed = !former.isEmpty() || (ancestor != nullptr && ancestor->guessed);
    if (ancestor != nullptr && ancestor->name != VariantName{row.benchmark, row.variant()} && ancestor->name.first != row.source)
        former = (ancestor->name.first + ' ' + ancestor->name.second).trimmed();
    if (old != nullptr && !former.isEmpty())
        row.assumptions << text("that it is the baseline's {}, renamed", former);
    if (guessed)
        withhold(row, Verdict::Slower,
            text("it is slower than the baseline's {}, which it may or may not continue. Rename, or delete and add, in changes of their "
                 "own.",
                former));
    if (old != nullptr && !old->pairing.unknownValues.isEmpty())
        withhold(row, Verdict::Slower,
            text("it is slower than the baseline, whose sources may not know {} and so may do other work. Save the baseline anew, or "
                 "add the value in a change of its own.",
                old->pairing.unknownValues.join(", ")));
    if (ancestor == nullptr || row.status != Status::Pass)
        return;
    if (!ancestor->problem.isEmpty())
        withhold(row, Verdict::New, ancestor->problem);
    else if (!ancestor->shared.isEmpty() && old != nullptr)
        row.warnings << text("both sides took {} from the disk, so a change there is not measured", firstFew(ancestor->shared));
}

/// Both sides ran today's copy of such a package, so a slowdown in it cannot show.
void doubtUnsentPackages(CaseResult& row)
{
    if (row.unsentPackages.isEmpty())
        return;
    for (const Verdict verdict : {Verdict::Same, Verdict::Faster})
        withhold(row, verdict,
            text("both sides imported {}, on the host, so a change there is not measured. If it is the project's own, add its folder to "
                 "include_dirs; if it is a dependency, list it under installed.",
                firstFew(row.unsentPackages)));
}

/// A case that one benchmark loses as a like one appears may only have moved.
void doubtMovedCases(Run& run, const Lineage& lineage)
{
    std::map<VariantName, QString> lost;
    for (const CaseResult& row : run.comparison->removed)
        lost[{row.benchmark, row.variant()}] = row.label();
    for (CaseResult& row : run.results)
        if (const auto relatives = lineage.relatives.find({row.benchmark, row.variant()}); relatives != lineage.relatives.end())
            for (const VariantName& name : relatives->second)
                if (lost.contains(name))
                    withhold(row, Verdict::New,
                        text("it may continue the baseline's {}, which has gone. Keep that until the baseline has this, or save it anew.",
                            lost.at(name)));
}

/// Lines that only their order tells apart cannot be paired once there is one more.
void doubtNumberedLines(std::vector<CaseResult>& rows, const Matching& matching)
{
    const auto caseOf = [](const CaseResult& row) {
        Parameters params = row.params;
        std::erase_if(params, [](const Parameter& each) { return each.name == "match"; });
        return RowId{{row.benchmark, params}, row.target, {}};
    };
    QSet<RowId> grown;
    for (size_t i = 0; i < rows.size(); ++i)
        if (matching.counterparts[i] == nullptr && findParameter(rows[i].params, "match") != nullptr)
            grown.insert(caseOf(rows[i]));
    for (CaseResult& row : grown.empty() ? std::span<CaseResult>() : rows)
        for (const Verdict verdict : {Verdict::Same, Verdict::Faster, Verdict::Slower})
            if (grown.contains(caseOf(row)))
                withhold(
                    row, verdict, "its pattern matches more lines than it did, and only their order names them. Add a named group to it.");
}

QStringList changedSettings(const Run& run, const BaselineRecord& baseline)
{
    std::map<QString, QStringList> loosened;
    for (const CaseResult& row : run.results)
        if (const Ancestor* ancestor = baseline.lineage.of(row))
            for (const QString& words : ancestor->loosened)
                if (!loosened[words].contains(row.benchmark))
                    loosened[words] << row.benchmark;
    QStringList changes = targetChanges(baseline.targets, run.targets);
    for (const auto& [words, benchmarks] : loosened)
        changes << text("For {}, {}.", firstFew(benchmarks), words);
    if (run.allowsSkipped && !baseline.allowsSkipped)
        changes << "For the project, allow_skipped was set.";
    return changes;
}

template <class Row, class Rows> std::vector<Row*> pointersTo(Rows& rows)
{
    std::vector<Row*> pointers;
    pointers.reserve(rows.size());
    for (auto& row : rows)
        pointers.push_back(&row);
    return pointers;
}

} // namespace

void judge(Run& run, const BaselineRecord& baseline, std::vector<CaseResult> rows, const Judging& judging)
{
    // The baseline never promised to run a case that it did not have.
    std::erase_if(rows, [](const CaseResult& row) { return row.pairing.added && row.status != Status::Pass; });
    const auto ambiguous = guessRenames(pointersTo<CaseResult>(rows), pointersTo<const CaseResult>(run.results), baseline.lineage);
    run.comparison = compare(rows, run.results, judging);
    run.comparison->baseline = baseline.name;
    run.comparison->changedSettings = changedSettings(run, baseline);

    const Matching matching = match(rows, run.results);
    for (size_t i = 0; i < run.results.size(); ++i) {
        CaseResult& row = run.results[i];
        applyLineage(row, matching.counterparts[i], baseline.lineage.of(row));
        if (judging.paired)
            doubtUnsentPackages(row);
        if (ambiguous.contains(&row))
            withhold(row, Verdict::New,
                text("it may be the baseline's {} under a new name. Rename one row at a time, or save the baseline anew.",
                    ambiguous.at(&row)));
    }
    doubtUnreadParameters(run.results, matching);
    doubtNumberedLines(run.results, matching);
    doubtMovedCases(run, baseline.lineage);
    if (std::ranges::none_of(run.results, &CaseResult::builtOnly))
        markLostRows(run, rows, judging.paired && baseline.stored ? *baseline.stored : std::vector<CaseResult>(), baseline.lineage);
    if (!run.shard) // a part cannot tell, so the merged run does
        withholdReplacements(run);
    else if (Outcome(run).compared == 0)
        for (CaseResult& row : run.results)
            if (baseline.lineage.of(row) != nullptr || baseline.lineage.ancestors.empty())
                withhold(row, Verdict::New, "this part has no row that the baseline has. Merge the parts, or save the baseline anew.");
}

} // namespace gpuci
