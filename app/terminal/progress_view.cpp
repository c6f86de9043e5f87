#include "app/terminal/progress_view.h"

#include "app/terminal/console.h"
#include "core/format/units.h"
#include "core/format/wording.h"

namespace gpuci {

ProgressView::ProgressView(bool verbose, bool firstFigures)
    : m_verbose(verbose)
    , m_firstFigures(firstFigures)
{
}

ProgressView::~ProgressView()
{
    console::setStatus({});
}

void ProgressView::progressed(const Progress& progress)
{
    if (console::isLive()) {
        m_lines[progress.target] = text("{}: {} of {} done; {}", progress.target, progress.finished, progress.total, progress.activity);
        console::setStatus(m_lines.values());
        return;
    }
    const QString step = progress.activity.startsWith("measuring") ? "measuring" : progress.activity;
    if (std::exchange(m_lines[progress.target], step) != step && step != "done")
        console::note(text("[{}] {}", progress.target, step));
}

void ProgressView::logged(const QString& target, const QString& words)
{
    if (m_verbose)
        console::note(text("[{}] ", target) + words.trimmed().replace('\n', text("\n[{}] ", target)));
}

void ProgressView::firstResult(const CaseResult& result)
{
    const Metric& metric = result.metrics.front();
    if (m_firstFigures)
        console::note(
            text("[{}] {}: about {}, from its first process", result.target, result.label(), formatValue(metric.value(), metric.unit)));
}

void ProgressView::finished(const CaseResult& result)
{
    if (console::isLive() || result.status == Status::Skipped)
        return;
    const QString figure =
        result.metrics.empty() ? statusWords(result) : formatValue(result.metrics.front().value(), result.metrics.front().unit);
    console::note(text("[{}] {}: {}", result.target, result.label(), figure));
}

} // namespace gpuci
