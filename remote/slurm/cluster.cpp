#include "remote/slurm/cluster.h"

#include "remote/script.h"
#include "remote/text.h"

namespace gpuci::remote {
namespace {

using namespace std::chrono_literals;

/// After that, the login node's own watch cancels the jobs.
constexpr auto leavingTimeout = 15s;

/// A refused login is not tried again, since that could lock the account.
bool mayHeal(const Error& error)
{
    return error.step() == Step::Name || error.step() == Step::Route || error.step() == Step::Link;
}

} // namespace

Cluster::Cluster(std::unique_ptr<Host> login, const std::vector<Variable>& variables, std::chrono::seconds patience)
    : m_login(std::move(login))
    , m_environment{loginVariables(variables), {}}
    , m_patience(patience)
    , m_spool(std::make_unique<Spool>(patience))
    , m_thread([this](const std::stop_token& abort) { serve(abort); })
{
}

Cluster::~Cluster()
{
    std::unique_lock lock(m_mutex);
    m_leaving = true;
    m_changed.notify_all();
    m_changed.wait_for(lock, leavingTimeout, [this] { return m_left || !m_spool->isOpen(); });
}

std::vector<Variable> Cluster::loginVariables(const std::vector<Variable>& variables)
{
    return variablesMatching(variables, "^(GPUCI_|SLURM_|SBATCH_)");
}

std::vector<std::unique_ptr<Cluster::JobStream>> Cluster::submit(const Allocation& allocation, int count)
{
    std::vector<std::unique_ptr<JobStream>> streams;
    const std::scoped_lock lock(m_mutex);
    for (const auto& task : m_spool->add(allocation, count))
        streams.push_back(std::make_unique<JobStream>(*this, task));
    m_changed.notify_all();
    return streams;
}

void Cluster::serve(const std::stop_token& abort)
{
    std::unique_lock lock(m_mutex);
    while (true) {
        m_changed.wait(lock, [this] { return m_leaving || !m_spool->isEmpty(); });
        if (m_leaving)
            break;
        lock.unlock();
        std::exception_ptr failure;
        try {
            stayAttached(abort);
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        m_spool->fail(failure);
        m_spool = std::make_unique<Spool>(m_patience);
        m_changed.notify_all();
    }
    m_left = true;
    m_changed.notify_all();
}

void Cluster::stayAttached(const std::stop_token& abort)
{
    while (true) {
        bool lastTry = false;
        try {
            {
                const std::scoped_lock lock(m_mutex);
                lastTry = m_leaving;
            }
            converse(abort);
            return;
        } catch (const Error& error) {
            std::unique_lock lock(m_mutex);
            if (lastTry || !m_spool->isOpen() || !mayHeal(error))
                throw;
            const std::chrono::milliseconds away(m_sinceContact.elapsed());
            if (away > m_patience)
                throw Silence(text("the login node has been out of reach for {} s, so its jobs end: {}", away / 1s, error.what()));
            m_spool->announce(text("lost the login node ({}); attaching again", error.what()));
            m_changed.notify_all();
            m_changed.wait_for(lock, std::clamp<std::chrono::milliseconds>(away / 2, 500ms, 15s), [this] { return m_leaving; });
        }
    }
}

void Cluster::converse(const std::stop_token& abort)
{
    Job job(*m_login, m_environment, abort);
    run(job, &Spool::attach);
    while (true) {
        std::unique_lock lock(m_mutex);
        // Output is often answered at once, and the answer can then go with the next login task.
        m_changed.wait_for(lock, 20ms, [this] { return m_leaving || m_spool->isUrgent(); });
        if (m_leaving)
            break;
        lock.unlock();
        run(job, &Spool::exchange);
    }
    run(job, &Spool::leave);
}

void Cluster::run(Job& job, LoginTask (Spool::*write)())
{
    const auto locked = [this](const auto& action) {
        const std::scoped_lock lock(m_mutex);
        return action();
    };
    LoginTask task = locked([&] { return std::invoke(write, *m_spool); });
    job.queue(task.script, std::move(task.files));
    const Listener listener{.fact =
                                [&](const QString& key, const QString& value) {
                                    locked([&] { m_spool->onMessage(key, value); });
                                    m_changed.notify_all();
                                },
        .file = [&](const QString& /*name*/, const QByteArray& piece) { locked([&] { m_spool->onMessage(piece); }); },
        .record = {}};
    for (bool waits = write == &Spool::exchange; !job.advance(listener, 20ms);) {
        if (waits && locked([this] { return m_leaving || m_spool->isUrgent(); })) {
            job.queue("true"); // ends its wait for news
            waits = false;
        }
    }
    m_sinceContact.start();
    locked([this] { m_spool->settle(); });
    m_changed.notify_all();
}

Cluster::JobStream::JobStream(Cluster& cluster, std::shared_ptr<SlurmTask> task)
    : m_cluster(cluster)
    , m_task(std::move(task))
{
}

Cluster::JobStream::~JobStream()
{
    const std::scoped_lock lock(m_cluster.m_mutex);
    m_task->hungUp = m_task->forgotten = true;
    m_task->incoming.clear();
    m_cluster.m_changed.notify_all();
}

void Cluster::JobStream::attend(Notice progress, std::stop_token stop)
{
    m_progress = std::move(progress);
    m_stop = std::move(stop);
}

QString Cluster::JobStream::jobId() const
{
    const std::scoped_lock lock(m_cluster.m_mutex);
    return m_task->jobId;
}

void Cluster::JobStream::send(const QByteArray& bytes)
{
    const std::scoped_lock lock(m_cluster.m_mutex);
    m_task->outgoing += bytes;
    m_cluster.m_changed.notify_all();
}

qsizetype Cluster::JobStream::unsent() const
{
    const std::scoped_lock lock(m_cluster.m_mutex);
    return m_task->outgoing.size() + m_task->undelivered.size();
}

QByteArray Cluster::JobStream::exchange(std::chrono::milliseconds patience)
{
    std::unique_lock lock(m_cluster.m_mutex);
    const int delivered = m_task->nextInput;
    m_cluster.m_changed.wait_for(
        lock, patience, [&] { return !m_task->incoming.isEmpty() || m_task->end || m_task->nextInput > delivered; });
    if (m_task->incoming.isEmpty() && m_task->end)
        std::rethrow_exception(m_task->end);
    QByteArray bytes = std::exchange(m_task->incoming, {});
    const bool news = std::exchange(m_activity, m_task->activity) != m_task->activity;
    lock.unlock();
    if (news && m_progress)
        m_progress(m_activity);
    return bytes;
}

void Cluster::JobStream::explainFailure()
{
    {
        const std::scoped_lock lock(m_cluster.m_mutex);
        m_task->hungUp = true;
    }
    try {
        for (const QDeadlineTimer deadline(60s); !deadline.hasExpired(); exchange(waitSlice))
            throwIfStopped(m_stop);
    } catch (const Error& error) {
        if (error.step() == Step::Scheduler)
            throw;
    }
}

} // namespace gpuci::remote
