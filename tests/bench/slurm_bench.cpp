// slurm_bench [CASES]: trivial cases through a real sshd and a real Slurm. None may be lost, and the scheduler may be
// asked at most once in 2 s. The queries are counted by slurmctld, and timed by a wrapper around squeue.

#include "remote/text.h"
#include "tests/support/slurm.h"
#include "tests/support/sshd.h"

#include <QElapsedTimer>
#include <QStandardPaths>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

double shortestGap(const QStringList& times)
{
    double shortest = std::numeric_limits<double>::infinity();
    for (qsizetype i = 1; i < times.size(); ++i)
        shortest = std::min(shortest, times[i].toDouble() - times[i - 1].toDouble());
    return shortest;
}

bool measure(int cases)
{
    const Slurm slurm;
    RemoteSandbox user;
    user.hostVariables["SLURM_CONF"] = slurm.config();
    // The login node takes no PATH from a target, but it takes the one that the login gives.
    writeScript(user.server.home("bin/squeue"), text("date +%s.%N >>~/queries\nexec {} \"$@\"", QStandardPaths::findExecutable("squeue")));
    user.server.authorize(text("command=\"PATH=$HOME/bin:$PATH; eval \\\"$SSH_ORIGINAL_COMMAND\\\"\" {}", makeKey(user.path("key"))));
    QStringList values;
    for (int value = 1; value <= cases; ++value)
        values << QString::number(value);
    user.project(text("[{{name: a, matrix: {{N: [{}]}}, run: 'echo $N >>~/runs'}}]", values.join(", ")), "slurm: {}");

    const int before = slurm.queries();
    QElapsedTimer clock;
    clock.start();
    const Finished done = user.testOnce();
    const double seconds = static_cast<double>(clock.elapsed()) / 1000;
    const int queries = slurm.queries() - before;

    const auto passed = std::ranges::count(done.run.results, Status::Pass, &CaseResult::status);
    const QStringList runs = contentOf(user.server.home("runs")).split('\n', Qt::SkipEmptyParts);
    const auto ranOnce = std::ranges::count_if(values, [&](const QString& value) { return runs.count(value) == 1; });
    const QStringList times = contentOf(user.server.home("queries")).split('\n', Qt::SkipEmptyParts);
    fmt::print("{} cases in {:.1f} s: {} passed, {} ran exactly once, exit code {}\n", cases, seconds, passed, ranOnce, done.code);
    fmt::print("{} Slurm jobs, {} SSH connection(s)\n", slurm.jobs({"-t", "all"}).size(), user.relay.connections.load());
    fmt::print("{} scheduler queries ({} by squeue): one in {:.1f} s, at least {:.2f} s apart\n", queries, times.size(), seconds / queries,
        shortestGap(times));
    return done.code == 0 && passed == cases && ranOnce == cases && queries > 0 && queries == times.size() && shortestGap(times) >= 2;
}

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    if (const QString reason = Slurm::unavailable(); !reason.isEmpty())
        throw std::runtime_error(reason.toStdString());
    return measure(QCoreApplication::arguments().value(1, "500").toInt()) ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
