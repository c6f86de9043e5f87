#include "core/engine/round.h"

#include "core/engine/output_scanner.h"
#include "core/engine/samples.h"
#include "kernels/harness/schedule_format.h"

#include <cstring>

namespace gpuci {
namespace {

using remote::quote;
using Runner = Trial::Runner;

/// How many processes may hold the device open while one of them measures. Each idle one costs memory.
size_t openTogether(const Station& station, const std::vector<Process>& processes)
{
    constexpr double memoryForEach = 8e9;
    const double memory = station.device.memoryBytes.value_or(0);
    for (const Process& process : processes)
        for (const Trial* trial : process)
            if (4 * static_cast<double>(trial->scheduled.launch.bufferBytes()) > memory / 2) // with its saved copy and the reference's
                return 1;
    return station.sharable ? static_cast<size_t>(std::clamp(memory / memoryForEach, 1.0, 10.0)) : 1;
}

QString describeExit(const QString& status)
{
    const int number = status.toInt();
    if (status == "killed")
        return "was killed";
    return number > 128 && number < 128 + 32 ? text("was killed by a signal: {}", strsignal(number - 128)) : "exited with status " + status;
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
        const Station& station = m_bench.station;
        m_script = ". ./harness.sh\n" + remote::exports(station.pin);
        if (station.backend != Backend::Program)
            m_script += text("use_toolchain {}\n", nameOf(station.backend));
        for (const QString& lease : station.leases)
            m_script += text("lease {}\n", quote(lease));
        if (!station.leases.isEmpty() && (m_runner == Runner::Command || !station.device.gpu))
            m_script += "hold_quiet\n";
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
                               .record = [this](const QJsonObject& record) { hear(record); }},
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
        m_script += text("\"$cache/$harness/harness\" measure {}", openTogether(m_bench.station, m_processes));
        for (const Process& process : m_processes)
            m_script += ' ' + addSchedule(process);
        m_script += " || exit\n";
    }

    void writeProgramSteps()
    {
        if (m_runner == Runner::Command) {
            m_script += "choose_clock\n";
            for (const auto& [id, trial] : m_trials) {
                std::vector<remote::Variable> variables;
                for (const auto& [name, value] : trial->planned.scope)
                    variables.push_back({name, value});
                m_files.push_back({text("command.{}", id), (remote::exports(variables) + trial->entry + '\n').toUtf8()});
            }
        }
        for (const Process& process : m_processes) {
            for (Trial* trial : process) {
                const double seconds = std::ceil(trial->timeout);
                if (m_runner == Runner::Command && m_bench.station.device.gpu)
                    m_script += text("count_gpu_users {}\n", quote(m_bench.station.device.uuid));
                m_script += m_runner == Runner::Command
                    ? text("run_command {:.0f} {}\n", seconds, trial->scheduled.id)
                    : text("run_timed_blocks {} {} {:.0f} {}\n", addSchedule({trial}), trial->program, seconds, trial->scheduled.id);
            }
        }
    }

    Trial* trialOf(int id) const { return m_trials.contains(id) && m_trials.at(id)->alive() ? m_trials.at(id) : nullptr; }

    void begin(Trial* trial)
    {
        m_current = trial;
        if (trial != nullptr)
            m_bench.outlet.progress("measuring " + trial->result.label());
    }

    void hear(const QString& key, const QString& value)
    {
        if (key == "waiting") {
            m_bench.outlet.progress("waiting for the device, held by " + value);
        } else if (key == "foreign") {
            m_foreign = value.toInt();
        } else if (key == "starting") {
            startProcess();
            begin(trialOf(value.toInt()));
            m_output = OutputScanner(
                m_current != nullptr && m_current->planned.variant->check ? m_current->planned.variant->check->contains : QStringList());
        } else if (key == "clock") {
            m_wallSeconds = value.section(' ', 1).toDouble() - value.section(' ', 0, 0).toDouble();
        } else if (key == "exit" && m_current != nullptr) {
            endProgram(*std::exchange(m_current, nullptr), value);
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
            return; // a command's descriptor 3 is not ours
        } else if (type == "process") {
            startProcess();
            m_process = &m_processes.at(record["schedule"].toString().section('.', 1).toULongLong());
        } else if (type == "exit") {
            endHarnessProcess(record["ending"].toString(), record["output"].toString());
        } else if (trial != nullptr && type == "begin") {
            begin(trial);
            m_begun = true;
        } else if (trial != nullptr) {
            m_current = nullptr;
            if (type == "failure")
                fail(*trial, record["kind"].toString(), record["message"].toString());
            else
                addProcess(*trial, {record}, m_bench.processesRun);
        }
    }

    void startProcess()
    {
        ++m_bench.processesRun;
        m_begun = m_ended = false;
        m_blocks.clear();
        m_wallSeconds = 0;
    }

    static void fail(Trial& trial, const QString& kind, const QString& message)
    {
        if (kind == "timeout")
            trial.end(Status::Timeout, text("it did not finish in {} s. If it is only slow, raise timeout.", trial.timeout));
        else if (kind == "does_not_fit" && trial.planned.variant->matrix.isSweep())
            trial.end(Status::Skipped, "it does not fit the device: " + message);
        else
            trial.end(kind == "wrong_output" ? Status::WrongOutput : Status::RuntimeError, message);
    }

    void endHarnessProcess(const QString& ending, const QString& output)
    {
        if (m_current != nullptr)
            std::exchange(m_current, nullptr)->end(Status::RuntimeError, withOutput("its process " + ending, output));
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
            trial.end(Status::RuntimeError, withOutput("the program " + describeExit(status), output));
        else if (!m_output.missing().isEmpty())
            trial.end(Status::WrongOutput, withOutput(text("its output does not contain \"{}\"", m_output.missing().first()), output));
        else if (m_runner == Runner::Command)
            addWallTime(trial, m_wallSeconds, m_foreign, m_bench.processesRun);
        else if (!m_ended || m_blocks.empty())
            trial.end(Status::RuntimeError, withOutput("the program ended without completing a timed block", output));
        else
            addProcess(trial, m_blocks, m_bench.processesRun);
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

    // Of the process that is running:
    const Process* m_process = nullptr;
    Trial* m_current = nullptr;
    bool m_begun = false;
    bool m_ended = false;
    std::vector<QJsonObject> m_blocks;
    OutputScanner m_output;
    double m_wallSeconds = 0;
    int m_foreign = 0;
};

} // namespace

void runRound(Bench& bench, const std::vector<Process>& processes)
{
    Round(bench, processes).run();
}

} // namespace gpuci
