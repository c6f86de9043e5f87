#include "core/analysis/timeline.h"
#include "core/format/plain_text.h"
#include "core/report/writers.h"
#include "remote/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace gpuci::report {
namespace {

/// To the nanosecond, so that one span's end is never past the next one's start.
double microseconds(double seconds)
{
    return std::round(seconds * 1e9) / 1e3;
}

class TraceEvents {
public:
    QJsonArray all;

    void addProcess(const QString& name, const Timeline& timeline)
    {
        ++m_process;
        all << QJsonObject{{"ph", "M"}, {"name", "process_name"}, {"pid", m_process}, {"args", QJsonObject{{"name", name}}}};
        QHash<int, QJsonObject> calls; // by launch. The host's tracks come first.
        for (const Track& track : tracksOf(timeline)) {
            ++m_track;
            all << QJsonObject{
                {"ph", "M"}, {"name", "thread_name"}, {"pid", m_process}, {"tid", m_track}, {"args", QJsonObject{{"name", track.name}}}};
            for (const Span* span : track.spans) {
                const QJsonObject start{{"pid", m_process}, {"tid", m_track}, {"ts", microseconds(span->start)}};
                add(start,
                    {{"ph", "X"}, {"name", span->name}, {"cat", spanKindNames[static_cast<qsizetype>(span->kind)]},
                        {"dur", microseconds(span->seconds)},
                        {"args", span->bytes > 0 ? QJsonObject{{"bytes", span->bytes}} : QJsonObject()}});
                if (!span->onDevice())
                    calls[span->launch] = start;
                else if (calls.contains(span->launch))
                    addArrow(calls.take(span->launch), start);
            }
        }
    }

private:
    void add(QJsonObject event, const QJsonObject& fields)
    {
        for (auto field = fields.begin(); field != fields.end(); ++field)
            event[field.key()] = *field;
        all << event;
    }

    /// Clocks of host and device can disagree by a little, and an arrow cannot point back.
    void addArrow(const QJsonObject& call, const QJsonObject& work)
    {
        if (call["ts"].toDouble() >= work["ts"].toDouble())
            return;
        ++m_arrow;
        add(call, {{"ph", "s"}, {"name", "launch"}, {"cat", "launch"}, {"id", m_arrow}});
        add(work, {{"ph", "f"}, {"bp", "e"}, {"name", "launch"}, {"cat", "launch"}, {"id", m_arrow}});
    }

    int m_process = 0;
    int m_track = 1000; ///< Perfetto takes a thread with its process's number for the main one.
    int m_arrow = 0;
};

} // namespace

QByteArray trace(const Run& run)
{
    TraceEvents events;
    for (const CaseResult& row : run.results) {
        const QString name = text("{} on {}", row.label(), row.target);
        if (row.counterpart && hasSpans(row.counterpart->profile))
            events.addProcess(name + ", baseline", *row.counterpart->profile->timeline);
        if (hasSpans(row.profile))
            events.addProcess(name, *row.profile->timeline);
    }
    return inertJson(QJsonDocument(QJsonObject{{"displayTimeUnit", "ns"}, {"traceEvents", events.all}}).toJson(QJsonDocument::Compact))
        + '\n';
}

} // namespace gpuci::report
