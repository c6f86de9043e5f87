#include "views/results/digester.h"

namespace gpuci::views {

struct Digester::Growing {
    std::shared_ptr<const Run> header;
    std::vector<Row> rows;
    QHash<QString, size_t> places;
};

Digester::Digester()
{
    // However fast rows come, the views redraw a few times a second.
    m_pause.setSingleShot(true);
    m_pause.setInterval(250);
    connect(&m_pause, &QTimer::timeout, this, &Digester::digestWaiting);
}

void Digester::restart()
{
    m_worker.drop();
    dispose(std::exchange(m_growing, nullptr));
    m_waiting.clear();
    m_pause.stop();
}

void Digester::read(std::shared_ptr<const Run> run)
{
    restart();
    if (!run) {
        publish(nullptr);
        return;
    }
    start([run = std::move(run)](const std::stop_token& stop) {
        std::vector<Row> rows;
        rows.reserve(run->results.size());
        for (const CaseResult& row : run->results) {
            if (stop.stop_requested())
                return std::shared_ptr<const Digest>();
            rows.emplace_back(std::shared_ptr<const CaseResult>(run, &row));
        }
        return std::make_shared<const Digest>(run, std::move(rows), true);
    });
}

void Digester::begin(const Run& header)
{
    restart();
    m_growing = std::make_shared<Growing>();
    m_growing->header = std::make_shared<const Run>(header);
    publish(std::make_shared<const Digest>(m_growing->header, std::vector<Row>(), false));
}

void Digester::add(CaseResult row)
{
    if (!m_growing)
        begin({});
    m_waiting.push_back(std::make_shared<const CaseResult>(std::move(row)));
    if (!m_pause.isActive())
        digestWaiting();
}

void Digester::digestWaiting()
{
    if (m_worker.busy() || m_waiting.empty())
        return;
    start([run = m_growing, results = std::exchange(m_waiting, {})](const std::stop_token& /*stop*/) {
        for (const auto& result : results) {
            Row row(result);
            if (const auto known = run->places.constFind(row.key); known != run->places.cend()) {
                run->rows[*known] = std::move(row);
            } else {
                run->places[row.key] = run->rows.size();
                run->rows.push_back(std::move(row));
            }
        }
        return std::make_shared<const Digest>(run->header, run->rows, false);
    });
}

void Digester::start(const std::function<std::shared_ptr<const Digest>(const std::stop_token&)>& work)
{
    m_worker.start(
        work,
        [this](const std::shared_ptr<const Digest>& digest) {
            m_pause.start();
            publish(digest);
        },
        [this](const QString& why) { Q_EMIT failed(why); });
}

void Digester::dispose(std::shared_ptr<const void> garbage)
{
    if (!garbage)
        return;
    const auto bin = std::make_shared<std::shared_ptr<const void>>(std::move(garbage));
    m_disposal.start(
        [bin](const std::stop_token& /*stop*/) { return std::exchange(*bin, nullptr) != nullptr; }, [](bool) {}, [](const QString&) {});
}

void Digester::publish(const std::shared_ptr<const Digest>& digest)
{
    std::shared_ptr<const Digest> old = std::exchange(m_latest, digest);
    Q_EMIT digested(digest);
    dispose(std::move(old));
}

} // namespace gpuci::views
