#include "core/engine/round.h"

#include "core/engine/kept_log.h"
#include "core/engine/samples.h"
#include "kernels/harness/schedule_format.h"

namespace gpuci {
namespace {

using remote::quote;
using Runner = Trial::Runner;

/// How many processes may hold the device open while one of them measures. Each idle one costs memory.
size_t openTogether(const Station& station, const std::vector<Process>& processes = {})
{
    constexpr double memoryForEach = 8e9;
    const double memory = station.device.memoryBytes.value_or(0);
    for (const Process& process : processes)
        for (const Trial* trial : process)
            if (4 * static_cast<double>(trial->scheduled.launch.bufferBytes()) > memory / 2) // with its saved copy and the reference's
                return 1;
    return station.sharable ? static_cast<size_t>(std::clamp(memory / memoryForEach, 1.0, 10.0)) : 1;
}

QString withOutput(const QString& message, const QString& output)
{
    const QString hint = output.contains("undefined symbol") ? "\nAdd the library that defines it to libs, or its file to sources." : "";
    return output.trimmed().isEmpty() ? message : text("{}:\n{}{}", message, output.trimmed(), hint);
}

class Round {
public:
    Round(Bench& bench, const std::vector<Process>& processes)
        : m_bench(bench)
        , m_processes(processes)
        , m_runner(processes.front().front()->runner)
    {
        for (const Process& process : processes)
            for (Trial* trial : process)
                m_trials[trial->scheduled.id] = trial;
    }

    void run()
    {
        m_script = harnessSetup(m_bench.station);
        if (m_runner == Runner::Harness)
            writeHarnessSteps();
        else
            writeProgramSteps();
        m_bench.job.queue(m_script + "release_leases\n", std::move(m_files));

        double longest = 0;
        for (const auto& [id, trial] : m_trials)
            longest = std::max(longest, trial->timeout);
        m_bench.job.finish({.fact = [this](const QString& key, const QString& value) { hear(key, value); },
                               .file = [this](const QString& /*name*/, const QByteArray& piece) { m_output.add(piece); },
                               .record = [this](const QJsonObject& record) { hear(record); },
                               // Closing the device takes as long as measuring, and adds nothing to the answer.
                               .heardEnough = [this] { return m_cleanExits == m_processes.size(); }},
            std::chrono::seconds(static_cast<qint64>(longest) + 120));
    }

private:
    QString addSchedule(const Process& process)
    {
        harness::Schedule schedule{m_bench.station.device.uuid.toStdString(), m_bench.support.toStdString(), {}};
        for (const Trial* trial : process) {
            schedule.cases.push_back(trial->scheduled);
            // One process checks, both before and after it measures.
            if (trial->result.check == CheckState::Passed || !m_checking.insert(trial).second)
                schedule.cases.back().check.reset();
        }
        m_files.push_back({text("schedule.{}", m_files.size()), QByteArray::fromStdString(harness::writeSchedule(schedule))});
        return m_files.back().path;
    }

    void writeHarnessSteps()
    {
        QString orders = QString::number(openTogether(m_bench.station, m_processes));
        for (const Process& process : m_processes)
            orders += ' ' + addSchedule(process);
        m_script += text("measure_by_standby {0}\n{1}\"$cache/$harness/harness\" measure {0} || exit\n", orders,
            leasing(m_bench.station, !m_bench.station.device.gpu));
    }

    void writeProgramSteps()
    {
        m_script += leasing(m_bench.station, !m_bench.station.device.gpu);
        for (const Process& process : m_processes)
            for (Trial* trial : process)
                m_script += text("run_timed_blocks {} {} {:.0f} {}\n", addSchedule({trial}), trial->program, std::ceil(trial->timeout),
                    trial->scheduled.id);
    }

    Trial* trialOf(int id) const { return m_trials.contains(id) && m_trials.at(id)->alive() ? m_trials.at(id) : nullptr; }

    void begin(Trial* trial)
    {
        m_current = trial;
        m_sinceBegun.start();
        if (trial != nullptr)
            m_bench.outlet.progress("measuring " + trial->result.label());
    }

    Trial* leave()
    {
        if (m_current != nullptr)
            m_current->spend(m_sinceBegun);
        return std::exchange(m_current, nullptr);
    }

    void hear(const QString& key, const QString& value)
    {
        if (key == "waiting") {
            m_bench.outlet.waiting(value);
        } else if (key == "starting") {
            startProcess();
            begin(trialOf(value.toInt()));
            m_output = {};
        } else if (key == "exit" && m_current != nullptr) {
            endProgram(*leave(), value);
        }
    }

    void hear(const QJsonObject& record)
    {
        const QString type = record["type"].toString();
        Trial* trial = trialOf(record["case"].toInt(-1));
        if (type == "end") {
            m_ended = true;
        } else if (m_runner == Runner::TimedBlocks && type == "samples") {
            m_blocks.push_back(record); // they count only if the program ends well
        } else if (m_runner != Runner::Harness) {
            return;
        } else if (type == "process") {
            startProcess();
            m_process = &m_processes.at(record["schedule"].toString().section('.', 1).toULongLong());
        } else if (type == "exit") {
            endHarnessProcess(record["ending"].toString(), record["output"].toString());
        } else if (trial != nullptr && type == "begin") {
            begin(trial);
            m_begun = true;
        } else if (trial != nullptr) {
            leave();
            if (type == "failure")
                fail(*trial, record["kind"].toString(), record["message"].toString());
            else
                add(*trial, {record});
        }
    }

    void add(Trial& trial, const std::vector<QJsonObject>& records) const
    {
        addProcess(trial, records, m_bench.processesRun);
        if (trial.alive() && trial.processes == 1 && trial.wanted > 1)
            m_bench.outlet.glimpsed(trial);
    }

    void startProcess()
    {
        ++m_bench.processesRun;
        m_begun = m_ended = false;
        m_blocks.clear();
    }

    static void fail(Trial& trial, const QString& kind, const QString& message)
    {
        if (kind == "timeout")
            trial.end(Status::Timeout, overdue("it", trial.timeout, "timeout"));
        else if (kind == "does_not_fit" && trial.planned.variant->matrix.isSweep())
            trial.end(Status::Skipped, "it does not fit the device: " + message);
        else
            trial.end(kind == "wrong_output" ? Status::WrongOutput : Status::RuntimeError, message);
    }

    void endHarnessProcess(const QString& ending, const QString& output)
    {
        if (ending.isEmpty())
            ++m_cleanExits;
        if (m_current != nullptr)
            leave()->end(Status::RuntimeError, withOutput("its process " + ending, output));
        else if (!output.isEmpty())
            m_bench.outlet.log(output);
        if (m_begun || m_ended || m_process == nullptr)
            return;
        for (Trial* trial : *m_process)
            if (trial->alive())
                trial->end(Status::RuntimeError, withOutput("the harness " + ending + " before it could measure", output));
    }

    void endProgram(Trial& trial, const QString& status)
    {
        const QString output = m_output.lastLines();
        if (status == "timeout")
            fail(trial, status, {});
        else if (status != "0")
            trial.end(Status::RuntimeError, withOutput("the program " + describeExit(status.toInt()), output));
        else if (!m_ended || m_blocks.empty())
            trial.end(Status::RuntimeError, withOutput("the program ended without completing a timed block", output));
        else
            add(trial, m_blocks);
        if (trial.alive() && trial.processes == 1 && !output.isEmpty())
            m_bench.outlet.log(output);
    }

    Bench& m_bench;
    const std::vector<Process>& m_processes;
    Runner m_runner;
    std::map<int, Trial*> m_trials;
    QString m_script;
    std::vector<remote::File> m_files;
    std::set<const Trial*> m_checking;
    size_t m_cleanExits = 0;

    // Of the process that is running:
    const Process* m_process = nullptr;
    Trial* m_current = nullptr;
    bool m_begun = false;
    bool m_ended = false;
    std::vector<QJsonObject> m_blocks;
    KeptLog m_output;
    QElapsedTimer m_sinceBegun;
};

} // namespace

QString harnessSetup(const Station& station)
{
    return ". ./harness.sh\n" + remote::exports(station.pin) + text("use_toolchain {}\n", nameOf(station.backend));
}

QString leasing(const Station& station, bool quiet)
{
    QString script = station.sharable ? "dismiss_standby\n" : "";
    for (const QString& lease : station.leases)
        script += text("lease {}\n", quote(lease));
    return quiet && !script.isEmpty() ? script + "hold_quiet\n" : script;
}

void standBy(remote::Job& job, const Station& station, int processes)
{
    if (station.sharable)
        job.queue(harnessSetup(station)
            + text("stand_by {} {}", quote(station.device.uuid), std::min(static_cast<size_t>(processes), openTogether(station))));
}

void runRound(Bench& bench, const std::vector<Process>& processes)
{
    Round(bench, processes).run();
}

} // namespace gpuci
