#include "core/engine/baseline_trials.h"

#include "core/compare/renames.h"
#include "core/engine/survey.h"
#include "core/plan/added_cases.h"
#include "core/plan/matrix_use.h"

namespace gpuci {
namespace {

/// How well a snapshot stands for a case. The best one runs it.
enum class Claim { None, OtherDevice, ThisDevice };

/// For the cases of one benchmark that a snapshot has saved rows of, by their parameters.
QHash<QString, Claim> savedCases(const std::vector<CaseResult>& stored, size_t snapshot, const Benchmark& benchmark, const Station& station)
{
    QStringList axes{"variant"};
    for (const Variant& variant : benchmark.variants)
        axes << variant.matrix.names();
    const QString name = benchmark.rowName();
    QHash<QString, Claim> claims;
    for (const CaseResult& row : stored) {
        if (row.snapshot != snapshot || row.status != Status::Pass || (row.benchmark != name && row.source != name))
            continue;
        Parameters params = row.params;
        std::erase_if(params, [&](const Parameter& each) { return !axes.contains(each.name); });
        Claim& claim = claims[identity(params)];
        claim = std::max(claim, row.device.name == station.device.name ? Claim::ThisDevice : Claim::OtherDevice);
    }
    return claims;
}

QStringList unreadOf(QStringList names, const Variant& variant, const Side& side, std::optional<MatrixUse>& use)
{
    names.removeIf([&](const QString& name) {
        return variant.program ? (use ? *use : use.emplace(variant, side.payload)).isRead(name) : variant.uses(name);
    });
    return names;
}

/// One variant's cases, under the candidate's parameters where it has other ones.
std::vector<AddedCase> casesOf(const Variant& variant, const std::vector<PlannedCase>& planned,
    const std::vector<const PlannedCase*>& wanted, const PlannedCase& model)
{
    std::vector<const PlannedCase*> own;
    QSet<QString> known;
    for (const PlannedCase& each : planned) {
        if (each.variant == &variant) {
            own.push_back(&each);
            known << identity(each.shown);
        }
    }
    std::vector<AddedCase> cases;
    QSet<QString> continued;
    for (const PlannedCase* each : wanted) {
        if (auto added = known.contains(identity(each->shown)) ? std::nullopt : addedCase(*each, own.empty() ? std::vector{&model} : own)) {
            continued << identity(added->own);
            cases.push_back(std::move(*added));
        }
    }
    for (const PlannedCase* each : own)
        if (!continued.contains(identity(each->shown)))
            cases.push_back({*each, each->shown, {}});
    return cases;
}

/// For a variant of which --param left no case.
PlannedCase firstCaseOf(const Benchmark& benchmark, const Variant& variant, const Parameters& facts)
{
    Benchmark whole = benchmark;
    for (Variant& each : whole.variants)
        each.matrix.only.clear();
    for (const PlannedCase& planned : planCases(whole, facts))
        if (planned.variant->name == variant.name)
            return {&benchmark, &variant, planned.shown, planned.scope};
    return {&benchmark, &variant, {}, facts};
}

} // namespace

std::vector<Trial> baselineTrials(
    const Request& request, const std::vector<Trial>& candidates, const Station& station, const Portion& portion, const QString& target)
{
    std::map<VariantName, std::vector<const PlannedCase*>> wanted;
    QSet<QString> wantedKeys;
    bool anyNameOpen = false;
    for (const Trial& trial : candidates) {
        if (!trial.alive())
            continue;
        wanted[{trial.planned.benchmark->rowName(), trial.planned.variant->name}].push_back(&trial.planned);
        wantedKeys << trial.result.caseKey();
        anyNameOpen = anyNameOpen || trial.planned.variant->kind == Variant::Kind::WholeFile;
    }

    const Baseline& baseline = *request.baseline;
    std::vector<Trial> trials;
    QHash<QString, std::pair<size_t, Claim>> taken;
    for (size_t snapshot = 0; snapshot < baseline.sides.size(); ++snapshot) {
        const Side& side = *baseline.sides[snapshot];
        for (const Benchmark& benchmark : side.project.benchmarks) {
            const std::vector<PlannedCase> planned = planCases(benchmark, station.facts);
            QHash<QString, Claim> claims =
                baseline.stored ? savedCases(*baseline.stored, snapshot, benchmark, station) : QHash<QString, Claim>();
            for (const PlannedCase& each : baseline.stored ? std::span<const PlannedCase>() : planned)
                claims[identity(each.shown)] = Claim::ThisDevice;

            for (const Variant& variant : benchmark.variants) {
                if (variant.backend != station.backend)
                    continue;
                const bool narrowedAway = std::ranges::count(planned, &variant, &PlannedCase::variant) == 0;
                const PlannedCase model = narrowedAway ? firstCaseOf(benchmark, variant, station.facts) : PlannedCase();
                std::optional<MatrixUse> use;
                for (AddedCase& each : casesOf(variant, planned, wanted[{benchmark.rowName(), variant.name}], model)) {
                    if (!portion.holds(each.planned))
                        continue;
                    const Claim claim = claims.value(identity(each.own));
                    Trial trial = makeTrial(side, std::move(each.planned), station, request.settings, target);
                    trial.result.pairing = {{}, claim == Claim::None, unreadOf(each.newNames, variant, side, use), each.newWords};
                    const QString key = trial.result.caseKey();
                    if (!anyNameOpen && variant.kind != Variant::Kind::WholeFile && !wantedKeys.contains(key))
                        trial.end(Status::Skipped, {});
                    if (!taken.contains(key)) {
                        taken[key] = {trials.size(), claim};
                        trials.push_back(std::move(trial));
                    } else if (claim > taken[key].second) {
                        taken[key].second = claim;
                        trials[taken[key].first] = std::move(trial);
                    }
                }
            }
        }
    }
    return trials;
}

void followKernels(const std::vector<Trial*>& trials, const Request& request)
{
    if (!request.reruns())
        return;
    QSet<QString> saved;
    for (const CaseResult& row : request.baseline->stored ? *request.baseline->stored : std::span<const CaseResult>())
        saved << row.caseKey();
    std::array<QSet<QString>, 2> keys; // the baseline's, and the candidate's
    const auto isCandidate = [&](const Trial* trial) { return trial->side == request.candidate.get(); };
    for (const Trial* trial : trials)
        keys.at(isCandidate(trial) ? 1 : 0) << trial->result.caseKey();

    // A kernel's row has other names once its file has one more kernel, or a benchmark of its own.
    const auto kernelOf = [](const Trial& trial) {
        return trial.result.source + QChar(0) + trial.entry + QChar(0) + identity(trial.planned.shown);
    };
    QMultiHash<QString, const CaseResult*> gained;
    std::vector<const CaseResult*> candidate;
    for (const Trial* trial : trials) {
        if (isCandidate(trial))
            candidate.push_back(&trial->result);
        if (isCandidate(trial) && !trial->planned.variant->program && !keys[0].contains(trial->result.caseKey()))
            gained.insert(kernelOf(*trial), &trial->result);
    }
    std::vector<CaseResult*> baseline;
    for (Trial* trial : trials) {
        if (isCandidate(trial))
            continue;
        CaseResult& row = *baseline.emplace_back(&trial->result);
        if (request.baseline->stored && trial->siblingsShareArguments && !saved.contains(row.caseKey()))
            row.pairing.added = true;
        const CaseResult* heir = gained.count(kernelOf(*trial)) == 1 ? gained.value(kernelOf(*trial)) : nullptr;
        if (heir != nullptr && trial->alive() && !keys[1].contains(row.caseKey()) && identity(heir->inputs) == identity(row.inputs))
            std::tie(row.benchmark, row.params) = std::tie(heir->benchmark, heir->params);
    }
    guessRenames(baseline, candidate, request.baseline->lineage);
}

} // namespace gpuci
