#include "remote/slurm/spool.h"

#include "remote/script.h"
#include "remote/text.h"

namespace gpuci::remote {
namespace {

using namespace std::chrono_literals;

// The scheduler serves everyone, so it is asked less often while nothing changes.
constexpr std::chrono::milliseconds shortestQueryInterval = 2s;
constexpr std::chrono::milliseconds longestQueryInterval = 10s;
/// How long the scheduler gets to say why a job ended.
constexpr std::chrono::seconds verdictTimeout = 60s;
constexpr qsizetype mostUnread = 8 << 20;
/// Keeps a login task short on a slow link, since the jobs live by the pulse that each one gives.
constexpr qsizetype mostInput = 4 << 20;

QStringList optionsFor(const Allocation& allocation, int batch, int count)
{
    QStringList options;
    for (const auto& [name, value] : {std::pair{"partition", allocation.partition}, {"account", allocation.account},
             {"gres", allocation.gres}, {"constraint", allocation.constraint}, {"time", allocation.time}})
        if (!value.isEmpty())
            options << text("--{}={}", name, value);
    options << allocation.arguments << text("--output={}.{}.log", batch, count > 1 ? "%a" : "0");
    if (count > 1)
        options << text("--array=0-{}", count - 1);
    return options;
}

bool needsCancelling(const SlurmTask& task)
{
    // One that runs ends by itself, in good order, when it finds its folder closed.
    return task.hungUp && !task.gone && !task.jobId.isEmpty() && (!task.started() || task.end);
}

} // namespace

Spool::Spool(std::chrono::seconds patience)
    : m_patience(patience)
    , m_name("gpuci-" + newId())
    , m_queryInterval(shortestQueryInterval)
{
}

std::vector<std::shared_ptr<SlurmTask>> Spool::add(const Allocation& allocation, int count)
{
    const int batch = ++m_batchCount;
    m_batches[batch] = {optionsFor(allocation, batch, count)};
    std::vector<std::shared_ptr<SlurmTask>> tasks;
    for (int index = 0; index < count; ++index) {
        const auto& task = tasks.emplace_back(std::make_shared<SlurmTask>());
        task->batch = batch;
        if (count > 1)
            task->arrayIndex = index;
        m_tasks[task->folder()] = task;
    }
    return tasks;
}

bool Spool::isUrgent() const
{
    return std::ranges::any_of(m_batches, [](const auto& each) { return !each.second.sent; })
        || std::ranges::any_of(m_tasks, [](const auto& each) {
               const SlurmTask& task = *each.second;
               return task.hungUp ? !task.closed : !task.outgoing.isEmpty();
           });
}

QString Spool::prelude() const
{
    return text(". ./login.sh\nname={0} spool=${{cache%/*}}/slurm/{0}\n", m_name);
}

LoginTask Spool::attach()
{
    m_whenDone = {[this] {
        if (std::exchange(m_open, true))
            announce("attached to the Slurm job again");
    }};
    m_file.clear();
    for (auto& [number, batch] : m_batches)
        batch.sent = false;
    for (const auto& [folder, task] : m_tasks)
        task->closed = false;
    if (std::exchange(m_asking, false))
        m_sinceQuery.start();
    return {prelude() + "find_slurm\n" + (m_open ? "enter_spool" : text("open_spool {}", m_patience.count())),
        {{"login.sh", bundledScripts({"slurm_login"}).toUtf8()}, {"node.sh", "#!/bin/sh\n" + bundledScripts({"slurm_node"}).toUtf8()}}};
}

LoginTask Spool::exchange()
{
    LoginTask next{prelude() + "enter_spool\n" + submissions(), {}};
    QString spent;
    for (const auto& [folder, task] : m_tasks) {
        if (task->undelivered.isEmpty() && !task->hungUp) {
            task->undelivered = task->outgoing.left(mostInput / static_cast<qsizetype>(m_tasks.size()));
            task->outgoing.remove(0, task->undelivered.size());
        }
        if (!task->undelivered.isEmpty()) {
            next.files.push_back({"in." + folder, task->undelivered});
            next.script += text("mv \"$job/in.{0}\" {0}/in.{1} || exit\nsend_message delivered {0}\n", folder, task->nextInput);
        }
        for (int piece = task->oldestOutput; piece < task->nextOutput; ++piece)
            spent += text(" {}/out.{}", folder, piece);
        m_whenDone.emplace_back([task = task, next = task->nextOutput] { task->oldestOutput = next; });
    }
    if (!spent.isEmpty())
        next.script += "rm -f" + spent + '\n';
    next.script += closings();
    next.script += query();
    next.script += watch();
    return next;
}

LoginTask Spool::leave()
{
    QString script = prelude() + "enter_spool\n";
    QStringList running;
    bool anyWaits = false;
    for (const auto& [folder, task] : m_tasks) {
        if (!task->gone && task->started() && !task->end) {
            script += text("true >{}/closed\n", folder);
            running << folder;
        } else {
            anyWaits = anyWaits || !task->gone;
        }
    }
    // What cannot be removed now is no reason to fail.
    return {script + (anyWaits ? "abandon" : "close_spool " + running.join(' ')) + "\ntrue", {}};
}

QString Spool::submissions()
{
    QString script;
    for (auto& [number, batch] : m_batches) {
        if (std::exchange(batch.sent, true))
            continue;
        script += "mkdir -p";
        for (const auto& [folder, task] : m_tasks)
            if (task->batch == number)
                script += ' ' + folder;
        script += text(" || exit\ndetach submit {} {} {}\n", number, m_patience.count(), quote(batch.options));
    }
    return script;
}

QString Spool::closings()
{
    QString script;
    QStringList cancelled;
    for (const auto& [folder, task] : m_tasks) {
        if (task->hungUp && !std::exchange(task->closed, true))
            script += text("true >{}/closed\n", folder);
        if (needsCancelling(*task)) {
            cancelled << task->jobId;
            m_whenDone.emplace_back([task = task] { task->gone = true; });
        }
    }
    return cancelled.isEmpty() ? script : script + text("cancel {}\n", cancelled.join(' '));
}

QString Spool::query()
{
    const auto matters = [](const SlurmTask& task) { return !task.jobId.isEmpty() && !task.end && !task.forgotten; };
    const bool pressing = std::ranges::any_of(m_tasks, [&](const auto& each) { return matters(*each.second) && each.second->verdictDue; });
    if (m_asking || (m_sinceQuery.isValid() && !m_sinceQuery.hasExpired((pressing ? shortestQueryInterval : m_queryInterval).count())))
        return {};
    for (const auto& [folder, task] : m_tasks) {
        task->asked = matters(*task);
        m_asking = m_asking || task->asked;
    }
    return m_asking ? "ask_scheduler\n" : "";
}

QString Spool::watch() const
{
    // The queue comes first, so that all the output of a job that it calls over comes with it.
    QString script = "look() {\nlook_at_queue";
    QString outputs;
    bool lively = m_asking || !m_batches.empty();
    for (const auto& [folder, task] : m_tasks) {
        script += ' ' + folder;
        if (!task->verdictDue && task->incoming.size() < mostUnread)
            outputs += text("look_at_task {} {}\n", folder, task->nextOutput);
        lively = lively || task->started();
    }
    script += '\n' + outputs;
    for (const auto& [number, batch] : m_batches)
        script += text("look_at_batch {}\n", number);
    return script + "}\nawait_news " + (lively ? "20 0.05" : "4 0.25");
}

void Spool::onMessage(const QString& key, const QString& value)
{
    const QString subject = value.section(' ', 0, 0);
    const QString rest = value.section(' ', 1);
    if (key == "refused")
        throw Error(Step::Scheduler, value);
    if (key == "submitted")
        hearSubmitted(subject.toInt(), rest.section(' ', 0, 0), rest.section(' ', 1).trimmed());
    if (key == "listed")
        hearListing(value == "0");
    const auto found = m_tasks.find(subject);
    if (found == m_tasks.end() || key == "submitted" || key == "listed")
        return;
    SlurmTask& task = *found->second;
    if (key == "delivered") {
        task.undelivered.clear();
        ++task.nextInput;
    } else if (key == "through") {
        const QByteArray output = std::exchange(m_file, {});
        task.incoming += task.forgotten ? QByteArray() : output;
        task.nextOutput = rest.toInt();
    } else if (key == "ended") {
        task.gone = true;
        task.verdictDue.emplace(verdictTimeout);
    } else if (key == "log") {
        task.log = rest.trimmed();
    }
}

void Spool::hearSubmitted(int batch, const QString& jobId, const QString& errors)
{
    m_batches.erase(batch);
    m_queryInterval = shortestQueryInterval;
    for (const auto& [folder, task] : m_tasks) {
        if (task->batch != batch)
            continue;
        if (jobId.isEmpty()) {
            task->gone = true;
            task->fail(std::make_exception_ptr(Error(Step::Scheduler,
                text("Slurm refused the job: {}\nCheck partition, account, gres, constraint, time and args under slurm; sinfo lists what "
                     "the "
                     "cluster has.{}",
                    errors, task->arrayIndex ? " If it limits arrays or queued jobs, lower max_jobs." : ""))));
        } else {
            task->jobId = task->arrayIndex ? text("{}_{}", jobId, *task->arrayIndex) : jobId;
        }
    }
}

void Spool::hearListing(bool answered)
{
    const QString listing = QString::fromUtf8(std::exchange(m_file, {}));
    m_asking = false;
    m_sinceQuery.start();
    const QHash<QString, QueueEntry> queue = parseQueue(listing);
    m_queryInterval =
        std::exchange(m_queue, queue) == queue ? std::min(m_queryInterval * 3 / 2, longestQueryInterval) : shortestQueryInterval;
    for (const auto& [folder, task] : m_tasks) {
        // An array that is cancelled before it starts is listed as one job.
        const QueueEntry entry = queue.value(task->jobId, queue.value(task->jobId.section('_', 0, 0)));
        if (task->asked && answered)
            m_whenDone.emplace_back([task = task, entry] { task->learn(entry); });
        else if (task->asked && !task->started())
            task->activity = text("Slurm job {} waits, and squeue fails: {}", task->jobId, listing.simplified().left(200));
    }
}

void Spool::settle()
{
    for (const auto& confirm : std::exchange(m_whenDone, {}))
        confirm();
    for (const auto& [folder, task] : m_tasks)
        if (task->verdictDue && task->verdictDue->hasExpired())
            task->fail(
                std::make_exception_ptr(Error(Step::Link, text("Slurm job {} ended early, and Slurm does not say why", task->jobId))));
    std::erase_if(m_tasks, [this](const auto& each) {
        const SlurmTask& task = *each.second;
        return task.gone && (task.end || task.forgotten) && !m_batches.contains(task.batch);
    });
}

void Spool::announce(const QString& activity)
{
    for (const auto& [folder, task] : m_tasks)
        task->activity = activity;
}

void Spool::fail(const std::exception_ptr& error)
{
    for (const auto& [folder, task] : m_tasks)
        task->fail(error);
}

} // namespace gpuci::remote
