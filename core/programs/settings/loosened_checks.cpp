#include "core/programs/settings/loosened_checks.h"

#include "core/format/units.h"

namespace gpuci {
namespace {

void compareChecks(const ProgramCheck& old, const ProgramCheck& now, Loosenings& found)
{
    const auto codes = [](const ProgramCheck& check) { return check.exitCodes.empty() ? std::vector{0} : check.exitCodes; };
    found.add(!keepsAll(codes(now), codes(old)), "the check accepts another exit code");
    found.add(!keepsAll(old.required, now.required, &TextPattern::written), "the check no longer requires some text");
    found.add(!keepsAll(old.forbidden, now.forbidden, &TextPattern::written), "the check no longer rejects some text");
    if (old.golden.isEmpty())
        return;
    found.add(found.contentDiffers(old.golden, now.golden),
        now.golden.isEmpty() ? "the check lost its golden file" : "the check's golden file changed");
    const Tolerance before = old.tolerance.value_or(Tolerance());
    const Tolerance after = now.tolerance.value_or(Tolerance());
    found.addTolerance("tolerance", before.absolute, after.absolute);
    found.addTolerance("rtol", before.relative, after.relative);
}

void compareMetrics(const MetricSpec& old, const MetricSpec& now, Loosenings& found)
{
    const Metric& a = old.metric;
    const Metric& b = now.metric;
    if (a.threshold || b.threshold)
        found.addThreshold("the threshold of " + b.name, a.threshold, b.threshold);
    found.add(old.pattern != now.pattern || old.take != now.take, text("the metric {} is read differently", b.name));
    if (!a.reference)
        return;
    const double worse = b.better == Better::Lower ? 1 : -1;
    found.add(!b.reference || worse * ((*b.reference / (*a.reference * conversionFactor(a.unit, b.unit).value_or(1))) - 1) > 1e-9,
        text("the reference of {} was {}", b.name, b.reference ? "relaxed" : "removed"));
}

} // namespace

void addLoosenedChecks(const ProgramSpec& old, const ProgramSpec& now, Loosenings& found)
{
    compareChecks(old.check, now.check, found);
    found.add(!keepsAll(now.skipCodes, old.skipCodes), "skip_exit_code was widened");
    found.add(!old.results.isEmpty() && now.results.isEmpty(), "results is no longer read");
    for (const MetricSpec& spec : old.metrics) {
        const QString name = found.presentName(spec.metric.name);
        const auto kept = std::ranges::find(now.metrics, name, [](const MetricSpec& each) { return each.metric.name; });
        const bool judged = kept != now.metrics.end() && !kept->metric.counter;
        found.add(!spec.metric.counter && !judged, text("the metric {} is no longer judged", name));
        if (!spec.metric.counter && judged)
            compareMetrics(spec, *kept, found);
    }
}

} // namespace gpuci
