#include "core/host/spans.h"

#include "core/format/symbols.h"

#include <QRegularExpression>
#include <QSet>
#include <map>

namespace gpuci {
namespace {

/// Before its times and numbers are counted from the first span's.
struct RawSpan {
    Span span;
    quint64 start;
    qsizetype process;
    quint64 lane;
    quint64 launch;
};

QString shownName(Span::Kind kind, const QString& name)
{
    static const QRegularExpression version(R"((_pt[sd][zs])?(_v\d+)?(_pt[sd][zs])?$)");
    return (kind == Span::Kind::Kernel ? kernelName(name) : QString(name).remove(version)).left(160);
}

std::vector<RawSpan> rawSpansIn(const QStringList& traces, Timeline& timeline)
{
    std::vector<RawSpan> spans;
    QHash<QString, QString> names;
    for (qsizetype process = 0; process < traces.size(); ++process) {
        for (const QString& line : traces[process].split('\n', Qt::SkipEmptyParts)) {
            const QStringList fields = line.split(' ');
            const auto number = [&](qsizetype field) { return fields.value(field).toULongLong(); };
            const qsizetype kind = spanKindNames.indexOf(fields.first());
            if (line == "refused") {
                timeline.problem = "CUPTI is missing or in use. Install the toolkit's, or give the target GPUCI_CUPTI in its env.";
            } else if (kind < 0 || fields.size() < 7 || number(1) == 0 || number(2) < number(1)) {
                timeline.cutShort = true;
            } else {
                const QString name = fields.mid(6).join(' ');
                Span span{static_cast<Span::Kind>(kind), names.value(name)};
                if (span.name.isEmpty())
                    span.name = names[name] = shownName(span.kind, name);
                span.seconds = static_cast<double>(number(2) - number(1)) / 1e9;
                span.bytes = static_cast<double>(number(5));
                spans.push_back({span, number(1), process, number(3), number(4)});
            }
        }
    }
    std::ranges::stable_sort(spans, {}, &RawSpan::start);
    return spans;
}

/// Calls before the first launch set CUDA up, and those after the last only wait for the end.
void dropOuterCalls(std::vector<RawSpan>& spans)
{
    QSet<std::pair<qsizetype, quint64>> launches;
    for (const RawSpan& each : spans)
        if (each.span.onDevice())
            launches.insert({each.process, each.launch});
    const auto queuesWork = [&](const RawSpan& each) { return !each.span.onDevice() && launches.contains({each.process, each.launch}); };
    const auto first = std::ranges::find_if(spans, queuesWork);
    const auto last = std::find_if(spans.rbegin(), spans.rend(), queuesWork);
    const auto [from, to] = first != spans.end() ? std::pair(first->start, last->start) : std::pair<quint64, quint64>(1, 0);
    std::erase_if(
        spans, [from = from, to = to](const RawSpan& each) { return !each.span.onDevice() && (each.start < from || each.start > to); });
}

} // namespace

Timeline readSpans(const QStringList& traces)
{
    Timeline timeline;
    std::vector<RawSpan> spans = rawSpansIn(traces, timeline);
    dropOuterCalls(spans);
    using Numbers = std::map<std::pair<qsizetype, quint64>, int>;
    Numbers streams;
    Numbers threads;
    Numbers launches;
    for (RawSpan& each : spans) {
        const auto numbered = [&](Numbers& known, quint64 id) {
            return known.try_emplace({each.process, id}, static_cast<int>(known.size()) + 1).first->second;
        };
        each.span.start = static_cast<double>(each.start - spans.front().start) / 1e9;
        each.span.lane = numbered(each.span.onDevice() ? streams : threads, each.lane);
        each.span.launch = numbered(launches, each.launch);
        timeline.spans.push_back(each.span);
    }
    if (!timeline.spans.empty())
        timeline.problem.clear();
    else if (timeline.problem.isEmpty())
        timeline.problem = "it put no work on the GPU.";
    return timeline;
}

} // namespace gpuci
