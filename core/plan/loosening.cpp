#include "core/plan/loosening.h"

#include "core/plan/payload.h"
#include "core/project/program.h"
#include "core/words/units.h"

namespace gpuci {
namespace {

class Loosenings {
public:
    Loosenings(const Version& baseline, const Version& candidate)
        : m_baseline(baseline)
        , m_candidate(candidate)
    {
    }

    void ofVariant(const Variant& old, const Variant& now, const std::map<QString, QString>& metrics)
    {
        const double before = old.threshold.value_or(m_baseline.project.threshold.value_or(defaultThreshold));
        const double after = now.threshold.value_or(m_candidate.project.threshold.value_or(defaultThreshold));
        ofThreshold("the threshold", before, after);
        add(now.allowFailure && !old.allowFailure, "allow_failure was set");
        add(old.mustRun && !now.mustRun, "must_run was removed");
        add(!now.requirements.empty() && !std::ranges::equal(old.requirements, now.requirements, {}, &Expression::text, &Expression::text),
            "requires changed");
        add(!now.targets.isEmpty() && (old.targets.isEmpty() || !keepsAll(old.targets, now.targets)), "targets was narrowed");
        add(old.check && !now.check, "the check was removed");
        if (old.check && now.check)
            ofCheck(*old.check, *now.check);
        if (!old.program || !now.program)
            return;
        ofCheck(old.program->check, now.program->check);
        add(!keepsAll(now.program->skipCodes, old.program->skipCodes), "skip_exit_code was widened");
        add(!old.program->results.isEmpty() && now.program->results.isEmpty(), "results is no longer read");
        for (const MetricSpec& spec : old.program->metrics) {
            const QString name = metrics.contains(spec.metric.name) ? metrics.at(spec.metric.name) : spec.metric.name;
            const auto kept = std::ranges::find(now.program->metrics, name, [](const MetricSpec& each) { return each.metric.name; });
            const bool judged = kept != now.program->metrics.end() && !kept->metric.counter;
            add(!spec.metric.counter && !judged, text("the metric {} is no longer judged", name));
            if (!spec.metric.counter && judged)
                ofMetric(spec, before, *kept, after);
        }
    }

    QStringList found;

private:
    void add(bool loosened, const QString& words)
    {
        if (loosened)
            found << words;
    }

    /// Whether all of `some` are among `others`.
    template <class List, class Key = std::identity> static bool keepsAll(const List& some, const List& others, Key key = {})
    {
        return std::ranges::all_of(some, [&](const auto& each) { return std::ranges::count(others, std::invoke(key, each), key) > 0; });
    }

    void ofThreshold(const QString& what, double before, double after)
    {
        add(after > before, text("{} rose from {:g}% to {:g}%", what, 100 * before, 100 * after));
    }

    /// One that is left out has a default, which may lie on either side.
    void ofTolerance(const char* key, std::optional<double> before, std::optional<double> after)
    {
        const auto shown = [](std::optional<double> value) { return value ? text("{:g}", *value) : QString("its default"); };
        add(before && after ? *after > *before : before != after,
            text("the check's {} went from {} to {}", key, shown(before), shown(after)));
    }

    /// A file that a version cannot give is not known to differ.
    bool contentDiffers(const QString& before, const QString& after) const
    {
        try {
            const auto old = m_baseline.tree.find(QDir::cleanPath(before));
            const auto now = m_candidate.tree.find(QDir::cleanPath(after));
            return old && now ? fileHash(*old) != fileHash(*now) : before != after;
        } catch (const InputError&) {
            return before != after;
        }
    }

    void ofCheck(const CheckSpec& old, const CheckSpec& now)
    {
        ofTolerance("rtol", old.rtol, now.rtol);
        ofTolerance("atol", old.atol, now.atol);
        add(!now.outputs.isEmpty() && (old.outputs.isEmpty() || !keepsAll(old.outputs, now.outputs)), "the check compares fewer outputs");
        add(now.sum && !old.sum, "the check compares only sums");
        const auto reference = [](const CheckSpec& check) { return check.reference ? check.reference->entry : QString(); };
        add(reference(old) != reference(now) || contentDiffers(old.file, now.file), "the check has another reference");
    }

    void ofCheck(const ProgramCheck& old, const ProgramCheck& now)
    {
        const auto codes = [](const ProgramCheck& check) { return check.exitCodes.empty() ? std::vector{0} : check.exitCodes; };
        add(!keepsAll(codes(now), codes(old)), "the check accepts another exit code");
        add(!keepsAll(old.required, now.required, &TextPattern::written), "the check no longer requires some text");
        add(!keepsAll(old.forbidden, now.forbidden, &TextPattern::written), "the check no longer rejects some text");
        if (old.golden.isEmpty())
            return;
        add(contentDiffers(old.golden, now.golden),
            now.golden.isEmpty() ? "the check lost its golden file" : "the check's golden file changed");
        const Tolerance before = old.tolerance.value_or(Tolerance());
        const Tolerance after = now.tolerance.value_or(Tolerance());
        ofTolerance("tolerance", before.absolute, after.absolute);
        ofTolerance("rtol", before.relative, after.relative);
    }

    void ofMetric(const MetricSpec& old, double oldDefault, const MetricSpec& now, double newDefault)
    {
        const Metric& a = old.metric;
        const Metric& b = now.metric;
        if (a.threshold || b.threshold)
            ofThreshold("the threshold of " + b.name, a.threshold.value_or(oldDefault), b.threshold.value_or(newDefault));
        add(old.pattern != now.pattern || old.take != now.take, text("the metric {} is read differently", b.name));
        if (!a.reference)
            return;
        const double worse = b.better == Better::Lower ? 1 : -1;
        add(!b.reference || worse * ((*b.reference / (*a.reference * conversionFactor(a.unit, b.unit).value_or(1))) - 1) > 1e-9,
            text("the reference of {} was {}", b.name, b.reference ? "relaxed" : "removed"));
    }

    const Version& m_baseline;
    const Version& m_candidate;
};

} // namespace

QStringList loosenings(
    const Variant& old, const Version& baseline, const Variant& now, const Version& candidate, const std::map<QString, QString>& metrics)
{
    Loosenings all(baseline, candidate);
    all.ofVariant(old, now, metrics);
    return all.found;
}

QStringList targetChanges(const std::vector<TargetFingerprint>& baseline, const std::vector<TargetFingerprint>& candidate)
{
    QStringList changes;
    for (const TargetFingerprint& target : candidate) {
        auto old = std::ranges::find(baseline, target.name, &TargetFingerprint::name);
        // Under a new name, it is held against those that have gone.
        if (old == baseline.end())
            old = std::ranges::find_if(
                baseline, [&](const TargetFingerprint& each) { return identity(each.settings) == identity(target.settings); });
        if (old == baseline.end())
            old = std::ranges::find_if(baseline,
                [&](const TargetFingerprint& each) { return std::ranges::count(candidate, each.name, &TargetFingerprint::name) == 0; });
        if (old == baseline.end())
            continue;
        QStringList names;
        for (const auto& [ours, theirs] : {std::pair{&old->settings, &target.settings}, {&target.settings, &old->settings}})
            for (const auto& [name, value] : *ours)
                if (const QString* other = findParameter(*theirs, name); other == nullptr || *other != value)
                    names << name;
        names.removeDuplicates();
        if (!names.isEmpty())
            changes << text("The target {} has another {} than the baseline had.", target.name, names.join(", "));
    }
    return changes;
}

} // namespace gpuci
