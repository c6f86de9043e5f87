#pragma once

#include "core/digest/digest.h"
#include "views/common/background.h"

#include <QTimer>

namespace gpuci::views {

/// Makes digests off the window's thread: of a whole run, or again and again of one that is still going.
class Digester : public QObject {
    Q_OBJECT

public:
    Digester();

    /// Null gives a null digest.
    void read(std::shared_ptr<const Run> run);
    void begin(const Run& header);
    void add(CaseResult row, bool provisional);
    /// Whether the last digest holds all that was given.
    bool caughtUp() const { return !m_worker.busy() && m_waiting.empty(); }

Q_SIGNALS:
    void digested(const std::shared_ptr<const gpuci::Digest>& digest);
    void failed(const QString& why);

private:
    struct Growing;

    void restart();
    void digestWaiting();
    void start(const std::function<std::shared_ptr<const Digest>(const std::stop_token&)>& work);
    void publish(const std::shared_ptr<const Digest>& digest);

    std::shared_ptr<const Digest> m_latest;
    std::shared_ptr<Growing> m_growing; ///< Only the worker looks inside.
    std::vector<std::pair<std::shared_ptr<const CaseResult>, bool>> m_waiting; ///< With whether each is provisional.

    QTimer m_pause;
    Background m_worker;
    Background m_disposal;
};

} // namespace gpuci::views
