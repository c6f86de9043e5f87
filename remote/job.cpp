#include "remote/job.h"

#include "remote/script.h"
#include "remote/text.h"

#include <QJsonDocument>

namespace gpuci::remote {
namespace {

constexpr qsizetype frameBytes = 1 << 20;
constexpr qsizetype longestLine = 64 << 20;
constexpr std::chrono::seconds greetingTimeout{60};

/// How long the supervisor lives without a heartbeat.
std::chrono::milliseconds heartbeatLimit(const Stream& stream)
{
    return std::chrono::seconds(40) + stream.longestPause();
}

} // namespace

QString Reply::fact(const QString& key) const
{
    const auto found = facts.find(key);
    return found == facts.end() ? QString() : found->second;
}

QByteArray Reply::file(const QString& name) const
{
    const auto found = files.find(name);
    return found == files.end() ? QByteArray() : found->second;
}

Job::Job(Host& host, const Environment& environment, std::stop_token stop)
    : m_stop(std::move(stop))
    , m_stream(host.start(readAndRun, m_stop))
{
    m_sinceHeartbeat.start();
    m_quiet.start();
    m_stream->send(
        oneLine(exports(environment.variables) + text("id={} heartbeat_limit={}\n", newId(), heartbeatLimit(*m_stream).count() / 1000)
            + bundledScripts({"messages", "processes", "cache", "lease", "supervisor"})));
    if (!environment.setup.isEmpty())
        queue("run_setup", {{"setup.sh", (exports(environment.variables) + environment.setup + '\n').toUtf8()}});
}

void Job::queue(const QString& script, std::vector<File> files)
{
    files.push_back({"task.sh", script.toUtf8()});
    upload(files, "task");
}

void Job::offer(const FileBundle& bundle)
{
    queue(text("if cached {0}; then send_message bundle {0}; fi", bundle.name()));
}

void Job::deliver(const FileBundle& bundle)
{
    if (m_bundles.insert(bundle.name()).second)
        upload(bundle.files(), "bundle " + bundle.name());
}

void Job::upload(const std::vector<File>& files, const QString& command)
{
    throwIfStopped(m_stop);
    writeTar(files, [this](const QByteArray& piece) {
        for (qsizetype start = 0; start < piece.size(); start += 2 * frameBytes) {
            const QByteArray frame = piece.mid(start, 2 * frameBytes);
            m_stream->send("data " + QByteArray::number(frame.size()) + '\n' + frame);
            while (m_stream->unsent() > frameBytes)
                pump();
        }
    });
    m_stream->send(command.toUtf8() + '\n');
    ++m_unfinished;
}

void Job::finish(const Listener& listener, std::optional<std::chrono::seconds> silence)
{
    m_quiet.restart();
    m_outOfMemory = false;
    while (!advance(listener, waitSlice) && !(listener.heardEnough && listener.heardEnough()))
        if (silence && std::chrono::milliseconds(m_quiet.elapsed()) > *silence + m_stream->longestPause() && !m_received.contains('\n'))
            throw Silence(text("the host said nothing for {} s", m_quiet.elapsed() / 1000));
}

bool Job::advance(const Listener& listener, std::chrono::milliseconds patience)
{
    if (m_unfinished == 0)
        return true;
    if (const auto line = nextLine()) {
        dispatch(*line, listener);
        if (m_greeted)
            m_quiet.restart();
    } else if (!m_greeted && std::chrono::milliseconds(m_quiet.elapsed()) > greetingTimeout + m_stream->longestPause()) {
        throw Error(Step::Folder,
            text("the login shell never ran our command. Does a start-up file wait for input? It printed: {}",
                QString::fromUtf8(m_chatter)));
    } else {
        pump(patience);
    }
    return m_unfinished == 0;
}

Reply Job::run(const QString& script, std::vector<File> files)
{
    queue(script, std::move(files));
    Reply reply;
    finish({.fact = [&](const QString& key, const QString& value) { reply.facts.emplace(key, value); },
        .file = [&](const QString& name, const QByteArray& piece) { reply.files[name] += piece; },
        .record = [&](const QJsonObject& record) { reply.records.push_back(record); }});
    return reply;
}

void Job::pump(std::chrono::milliseconds patience)
{
    throwIfStopped(m_stop);
    if (m_sinceHeartbeat.hasExpired(heartbeatLimit(*m_stream).count() / 20)) {
        m_stream->send("beat\n");
        m_sinceHeartbeat.restart();
    }
    try {
        m_received += m_stream->exchange(patience);
    } catch (const Error& error) {
        if (error.step() == Step::Link)
            explainEnd(error);
        throw;
    }
    if (m_received.size() > longestLine && !m_received.contains('\n'))
        m_received.clear();
}

void Job::explainEnd(const Error& error)
{
    m_received += '\n';
    while (const auto line = nextLine())
        dispatch(*line, {}); // throws if the supervisor gave a reason
    if (!m_greeted && !m_chatter.trimmed().isEmpty())
        throw Error(Step::Folder,
            text("cannot start sh on the host ({}). The login printed: {}", error.what(), QString::fromUtf8(m_chatter).trimmed()));
}

std::optional<QByteArray> Job::nextLine()
{
    const qsizetype end = m_received.indexOf('\n');
    if (end < 0)
        return std::nullopt;
    QByteArray line = m_received.first(end);
    m_received.remove(0, end + 1);
    return line;
}

void Job::dispatch(const QByteArray& line, const Listener& listener)
{
    if (!line.startsWith("@gpuci ")) {
        if (!m_greeted) {
            m_chatter = (m_chatter + line + '\n').right(1000);
        } else if (m_openFile) {
            m_undecoded += line;
            const qsizetype whole = m_undecoded.size() / 4 * 4;
            if (listener.file)
                listener.file(*m_openFile, QByteArray::fromBase64(m_undecoded.first(whole)));
            m_undecoded.remove(0, whole);
        } else if (const QJsonDocument json = QJsonDocument::fromJson(line); json.isObject() && listener.record) {
            listener.record(json.object());
        }
        return;
    }
    m_greeted = true;
    m_openFile.reset();
    m_undecoded.clear();
    const QString message = QString::fromUtf8(line);
    const QString key = message.section(' ', 1, 1);
    const QString value = message.section(' ', 2);
    if (key == "fatal" || key == "lost") {
        m_stream->explainFailure();
        throw Error(key == "fatal" ? Step::Folder : Step::Link, value);
    }
    if (key == "done")
        --m_unfinished;
    else if (key == "out-of-memory")
        m_outOfMemory = true;
    else if (key == "bundle")
        m_bundles.insert(value);
    else if (key == "file")
        m_openFile = value;
    else if (key != "hello" && listener.fact)
        listener.fact(key, value);
}

} // namespace gpuci::remote
