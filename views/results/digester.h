#pragma once

#include "core/digest/digest.h"
#include "views/results/worker.h"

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
    void add(CaseResult row);
    /// Whether the last digest holds all that was given.
    bool caughtUp() const { return !m_busy && m_waiting.empty(); }

Q_SIGNALS:
    void digested(const std::shared_ptr<const gpuci::Digest>& digest);

private:
    struct Growing;

    void restart();
    void digestWaiting();
    void publish(const std::shared_ptr<const Digest>& digest);

    std::shared_ptr<const Digest> m_latest;
    std::shared_ptr<Growing> m_growing; ///< Only the worker looks inside.
    std::vector<std::shared_ptr<const CaseResult>> m_waiting;
    bool m_busy = false;
    QTimer m_pause;
    Worker m_worker;
};

} // namespace gpuci::views
