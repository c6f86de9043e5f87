#pragma once

#include "remote/file_bundle.h"
#include "remote/host.h"
#include "remote/shell.h"

#include <QElapsedTimer>
#include <QJsonObject>
#include <map>
#include <optional>
#include <set>

namespace gpuci::remote {

/// What a task sends back while it runs. The sh functions are those of scripts/.
struct Listener {
    std::function<void(const QString& key, const QString& value)> fact; ///< From `send_message`.
    std::function<void(const QString& name, const QByteArray& piece)> file; ///< From `send_file`.
    std::function<void(const QJsonObject&)> record; ///< A line of JSON written to descriptor 3.
    /// Once this holds, finish() returns, and what is left of the task goes on until the next finish().
    std::function<bool()> heardEnough = {};
};

/// All that a short task sent back.
struct Reply {
    std::multimap<QString, QString> facts;
    std::map<QString, QByteArray> files;
    std::vector<QJsonObject> records;

    QString fact(const QString& key) const;
    QByteArray file(const QString& name) const;
};

struct Environment {
    std::vector<Variable> variables;
    QString setup; ///< Shell lines that a login shell runs once; every task sees what they export.

    bool operator==(const Environment&) const = default;
};

/// A conversation with the supervisor on one host. Tasks are sh scripts that run there one after
/// another, in a private folder. Destroying the job, or losing the link, ends all they started.
class Job {
public:
    Job(Host& host, const Environment& environment, std::stop_token stop);

    /// Sends a task, with files for its folder, without waiting for earlier ones.
    void queue(const QString& script, std::vector<File> files = {});
    /// Waits for all queued tasks. Throws Error if one fails, or says nothing for `silence`.
    void finish(const Listener& listener, std::optional<std::chrono::seconds> silence = {});
    Reply run(const QString& script, std::vector<File> files = {});
    /// A step of finish(), for a caller that has more to watch. Returns whether all tasks are done.
    bool advance(const Listener& listener, std::chrono::milliseconds patience);
    /// For a job that is left idle: call it every second. Throws Error if the link is lost.
    void keepAlive() { pump({}); }
    /// Whether the kernel killed a process for want of memory during the last finish().
    bool ranOutOfMemory() const { return m_outOfMemory; }

    /// Queues the question whether the host has this bundle already.
    void offer(const FileBundle& bundle);
    /// Queues the bundle, unless it is known to be there. Tasks find it in "$cache/NAME".
    void deliver(const FileBundle& bundle);

private:
    void upload(const std::vector<File>& files, const QString& command);
    void pump(std::chrono::milliseconds patience = waitSlice);
    std::optional<QByteArray> nextLine();
    void dispatch(const QByteArray& line, const Listener& listener);
    /// Throws a better explanation than `error`, if the host gave one.
    void explainEnd(const Error& error);

    std::stop_token m_stop;
    std::unique_ptr<Stream> m_stream;
    QElapsedTimer m_sinceHeartbeat;
    QElapsedTimer m_quiet;
    QByteArray m_received;
    int m_unfinished = 0;
    bool m_greeted = false;
    bool m_outOfMemory = false;
    QByteArray m_chatter; ///< The end of what the login printed before the supervisor spoke.
    std::optional<QString> m_openFile;
    QByteArray m_undecoded;
    std::set<QString> m_bundles;
};

} // namespace gpuci::remote
