#include "views/common/background.h"

namespace gpuci::views {

Background::~Background()
{
    stop();
}

void Background::stop()
{
    for (auto& [number, thread] : m_threads)
        thread.request_stop();
}

void Background::drop()
{
    stop();
    m_awaited = 0;
}

void Background::dispose(std::shared_ptr<const void> garbage)
{
    if (!garbage)
        return;
    const auto bin = std::make_shared<std::shared_ptr<const void>>(std::move(garbage));
    start([bin](const std::stop_token& /*stop*/) { return std::exchange(*bin, nullptr) != nullptr; }, [](bool) {}, [](const QString&) {});
}

void Background::launch(const std::function<Outcome(const std::stop_token&)>& work, const Failed& failed)
{
    stop();
    const int number = m_awaited = ++m_launched;
    m_threads.try_emplace(number, [this, number, work, failed](const std::stop_token& token) {
        Outcome outcome;
        try {
            outcome = work(token);
        } catch (const remote::Cancelled&) {
            outcome = [failed] { failed("it was stopped"); };
        } catch (const std::exception& error) {
            outcome = [failed, message = QString(error.what())] { failed(message); };
        }
        QMetaObject::invokeMethod(
            this,
            [this, number, outcome = std::move(outcome)] {
                m_threads.erase(number);
                if (m_awaited == number) {
                    m_awaited = 0;
                    outcome();
                }
            },
            Qt::QueuedConnection);
    });
}

} // namespace gpuci::views
