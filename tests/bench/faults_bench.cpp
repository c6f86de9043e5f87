// Usage: faults_bench [faults [COUNT [FIRST_SEED]] | targets | delay | input]
// Exits with 1 if a figure misses its target.

#include "remote/text.h"
#include "tests/support/sshd.h"

#include <QRandomGenerator>
#include <csignal>
#include <mutex>
#include <random>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

enum class Fault { CutLink, KilledSession, KilledRunner, FullDisk, Flood };
const QStringList faultNames{"cut link", "killed sshd session", "killed runner", "full disk", "output flood"};
const QStringList columns{"runs", "retried", "case failed", "false pass", "hang", "orphan", "case lost"};
constexpr int cases = 4;

/// Each case notes on the host when it starts and when it is done. It prints what the check wants first, so
/// output alone cannot tell a case that was cut short. The last must never pass.
QString benchmarksFor(Fault fault, int victim)
{
    QString list;
    for (int index = 0; index < cases; ++index) {
        const bool flood = index == victim && fault == Fault::Flood;
        const QString harm = flood ? "yes" : index == victim && fault == Fault::FullDisk ? "head -c 8000000 /dev/zero >fill" : ":";
        list += text("\n  - {{name: c{0}, timeout: {1}, check: {{contains: right}}, run: 'echo >>~/started.{0}; echo right; {2}; "
                     "sleep 0.3; touch ~/done.{0}; exit {3}'}}",
            index, flood ? 1 : 30, harm, index == cases - 1 ? 3 : 0);
    }
    return list;
}

/// Returns the columns that this run counts toward.
QStringList inject(Fault fault, unsigned seed)
{
    std::mt19937 random(seed);
    const int victim = static_cast<int>(random() % (cases - 1));
    RemoteSandbox user(
        {.config = fault != Fault::FullDisk ? ""
                                            : R"(ForceCommand mkdir -p work && exec unshare -rm )"
                                              R"(sh -c 'mount -t tmpfs -o size=1m none work && eval "$SSH_ORIGINAL_COMMAND"')"});
    user.addGpus(1);
    user.project(benchmarksFor(fault, victim));
    const auto starts = [&](int index) { return contentOf(user.server.home(text("started.{}", index))).size(); };
    const auto app = user.startTest();
    QStringList counts{"runs"};
    if (!eventually([&] { return starts(victim) > 0; }))
        counts << "hang";
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 450));

    int finished = 0; // a case starts only once the result of the one before has arrived
    while (finished < victim || (fault < Fault::FullDisk && starts(finished + 1) > 0))
        ++finished;
    if (fault == Fault::CutLink)
        user.relay.cut();
    if (fault == Fault::KilledSession)
        for (const pid_t session : user.server.sessions())
            kill(session, SIGKILL);
    QString killed;
    if (const auto all = user.server.processes(); fault == Fault::KilledRunner && !all.empty()) {
        auto runners = all;
        std::erase_if(runners, [](const auto& each) { return !each.second.startsWith("sh "); });
        if (!runners.empty()) {
            const auto chosen = std::next(runners.begin(), static_cast<long>(random() % runners.size()));
            killed = text("shell {} of {}", std::distance(runners.begin(), chosen), runners.size());
            kill(chosen->first, SIGKILL);
        }
    }

    const Finished done = user.finish(*app, 60);
    const auto note = [&](bool happened, const QString& column) { counts << (happened ? QStringList{column} : QStringList()); };
    note(done.code == -1, "hang");
    note(done.code == 0, "false pass");
    note(done.run.results.size() != cases, "case lost");
    note(user.relay.connections > 1, "retried");
    for (const CaseResult& row : done.run.results) {
        const int index = row.benchmark.sliced(1).toInt();
        note(!row.failed() && (index == cases - 1 || !QFile::exists(user.server.home(text("done.{}", index)))), "false pass");
        note(index < finished && (row.status != Status::Pass || starts(index) != 1), "case lost");
        note(row.failed() && index < cases - 1, "case failed");
    }
    note(!eventually([&] { return user.leftovers().empty(); }, 10), "orphan");
    counts.removeDuplicates();
    if (std::ranges::any_of(columns.sliced(3), [&](const QString& column) { return counts.contains(column); }))
        fmt::print("seed {} {}: {}\n{}\n{}\n", seed, killed, counts.join(", "), user.leftovers().join('\n'), done.text);
    return counts;
}

bool faults(unsigned count, unsigned firstSeed)
{
    std::map<Fault, QStringList> tally;
    std::mutex mutex;
    std::atomic<unsigned> next = firstSeed;
    std::vector<std::jthread> workers(8);
    for (std::jthread& worker : workers) {
        worker = std::jthread([&] {
            for (unsigned seed = next++; seed < firstSeed + count; seed = next++) {
                const auto fault = static_cast<Fault>(seed % faultNames.size());
                const QStringList counts = inject(fault, seed);
                const std::scoped_lock lock(mutex);
                tally[fault] << counts;
            }
        });
    }
    workers.front().join();
    std::for_each(workers.begin() + 1, workers.end(), [](std::jthread& worker) { worker.join(); });

    bool met = true;
    fmt::print("| fault | {} |\n", columns.join(" | "));
    for (const auto& [fault, counts] : tally) {
        fmt::print("| {} |", faultNames[static_cast<qsizetype>(fault)]);
        for (const QString& column : columns) {
            fmt::print(" {} |", counts.count(column));
            met = met && (columns.indexOf(column) < 3 || !counts.contains(column));
        }
        fmt::print("\n");
    }
    return met;
}

struct Cost {
    double seconds = 0;
    double megabytes = 0; ///< The application's peak resident memory.
};

Cost costOfRun(const RemoteSandbox& user)
{
    QElapsedTimer clock;
    clock.start();
    const auto app = user.startTest();
    const QString status = text("/proc/{}/status", app->processId());
    Cost cost;
    while (!app->waitForFinished(10) && app->state() != QProcess::NotRunning)
        cost.megabytes = std::max(cost.megabytes, contentOf(status).section("VmHWM:", 1).section("kB", 0, 0).toDouble() * 1024 / 1e6);
    cost.seconds = static_cast<double>(clock.elapsed()) / 1000;
    if (const Finished done = user.finish(*app); done.code != 0)
        throw std::runtime_error(done.text.toStdString());
    return cost;
}

Cost medianCost(const RemoteSandbox& user, size_t runs)
{
    std::vector<Cost> costs(runs);
    std::ranges::generate(costs, [&] { return costOfRun(user); });
    std::ranges::sort(costs, {}, &Cost::seconds);
    return {costs[runs / 2].seconds, std::ranges::max(costs, {}, &Cost::megabytes).megabytes};
}

bool targets()
{
    const RemoteSandbox user({.config = "MaxStartups 100"}); // it stands for 50 servers
    user.project("[{name: nap, run: sleep 2}]");
    const Cost one = medianCost(user, 3);
    user.project("[{name: nap, run: sleep 2}]", {}, 50);
    const Cost fifty = medianCost(user, 3);
    fmt::print("1 target {:.2f} s; 50 targets {:.2f} s: {:.2f}x (at most 3), {:.0f} MB (under 300)\n", one.seconds, fifty.seconds,
        fifty.seconds / one.seconds, fifty.megabytes);
    return fifty.seconds <= 3 * one.seconds && fifty.megabytes < 300;
}

void writeKernel(RemoteSandbox& user, const QString& buffer)
{
    user.hostVariables["GPUCI_WORK_DIR"] = sharedCache("host");
    user.write("k.cl", "__kernel void k(__global float* x) { x[get_global_id(0)] *= 2; }\n");
    user.project(text("[{{name: k, source: k.cl, kernel: k, grid: 1, block: 4, args: {{x: {}}}}}]", buffer));
}

bool delay()
{
    RemoteSandbox user;
    writeKernel(user, "{size: 4}");
    costOfRun(user);
    std::vector<double> extra;
    for (int pair = 0; pair < 7; ++pair) {
        user.relay.roundTripMilliseconds = 0;
        const double near = costOfRun(user).seconds;
        user.relay.roundTripMilliseconds = 50;
        extra.push_back((costOfRun(user).seconds - near) / 0.05);
    }
    std::ranges::sort(extra);
    fmt::print("a cached kernel at 50 ms: {:.1f} more round trips (at most 15); {:.1f} to {:.1f} in 7 pairs\n", extra[3], extra.front(),
        extra.back());
    return extra[3] <= 15;
}

bool input()
{
    RemoteSandbox user;
    writeKernel(user, "{size: 4}");
    costOfRun(user); // builds the harness
    user.relay.bytesToServer = 0;
    user.write("x.bin", QByteArray::number(QRandomGenerator::global()->generate64()).leftJustified(100'000'000, '\0'));
    writeKernel(user, "{fill: {file: x.bin}}");
    qint64 sent = 0;
    for (const char* run : {"first", "second"}) {
        const Cost cost = costOfRun(user);
        sent = user.relay.bytesToServer.exchange(0);
        fmt::print("a 100 MB input, {} run: {} bytes sent, {:.1f} s, {:.0f} MB of memory\n", run, sent, cost.seconds, cost.megabytes);
    }
    return sent < 1'000'000;
}

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const std::map<QString, std::function<bool()>> parts{{"delay", delay}, {"input", input}, {"targets", targets},
        {"faults", [&] { return faults(arguments.value(2, "200").toUInt(), arguments.value(3, "0").toUInt()); }}};
    if (arguments.size() > 1 && !parts.contains(arguments[1]))
        throw std::runtime_error("the parts are delay, faults, input and targets");
    bool met = true;
    for (const auto& [name, part] : parts)
        if (arguments.value(1, name) == name)
            met = part() && met;
    return met ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
