// What a program benchmark costs on this machine.
//
//   programs_bench overhead [CASES]    the application's own time for each case
//   programs_bench output [MEGABYTES]  its memory while it scans a large output

#include "remote/text.h"
#include "remote/tool.h"
#include "tests/support/sshd.h"

using namespace gpuci;
using namespace gpuci::testing;

namespace {

struct Cost {
    double seconds = 0;
    double megabytes = 0;
};

Cost costOf(const Sandbox& user, const QStringList& arguments, int expectedCode = 0)
{
    QElapsedTimer clock;
    clock.start();
    const auto app = user.start(QStringList{"test", "--json", "result.json"} + arguments);
    const QString status = text("/proc/{}/status", app->processId());
    Cost cost;
    while (!app->waitForFinished(50) && app->state() != QProcess::NotRunning)
        cost.megabytes = std::max(cost.megabytes, contentOf(status).section("VmHWM:", 1).section("kB", 0, 0).toDouble() * 1024 / 1e6);
    cost.seconds = static_cast<double>(clock.elapsed()) / 1000;
    if (app->exitStatus() != QProcess::NormalExit || app->exitCode() != expectedCode)
        throw std::runtime_error(app->readAll().toStdString());
    return cost;
}

double secondsOfBareShells(int count)
{
    QElapsedTimer clock;
    clock.start();
    remote::runTool("sh", {"-c", text("for n in $(seq {}); do sh -c 'echo PASSED in 5 ms'; done", count)});
    return static_cast<double>(clock.elapsed()) / 1000;
}

bool overhead(int cases)
{
    const double bare = secondsOfBareShells(cases) / cases;
    fmt::print("the program itself, in a shell loop: {:.1f} ms\n", 1000 * bare);
    bool met = true;
    for (const auto& [name, keys] :
        {std::pair{"wall time", ""}, {"a check and a pattern", "check: {contains: PASSED}, metrics: [{name: t, pattern: 'in (.*)'}]"}}) {
        for (const int processes : {1, 3}) {
            const Sandbox user;
            QStringList values;
            for (int value = 0; value < cases; ++value)
                values << QString::number(value);
            user.write("gpuci.yml",
                text("benchmarks: [{{name: a, run: echo PASSED in 5 ms, matrix: {{N: [{}]}}, {}}}]", values.join(','), keys).toUtf8());
            // The whole run counts: starting, the history and the result file too.
            const double extra = (costOf(user, {"--processes", QString::number(processes)}).seconds / cases) - (processes * bare);
            fmt::print("{}, {} cases, --processes {}: {:.1f} ms more a case (under 20)\n", name, cases, processes, 1000 * extra);
            met = met && extra < 0.020;
        }
    }
    return met;
}

bool output(int megabytes)
{
    bool met = true;
    for (const auto& [name, filler] :
        {std::pair{"lines", "yes 'step 12345: loss 0.123456, all is well'"}, {"one line", "yes word | tr '\\n' ' '"}}) {
        const Sandbox user;
        // What counts lies in the middle, which is not kept.
        writeScript(user.path("flood.sh"),
            text("half() {{ {} | head -c {}; }}\nhalf; echo \" $1 took 42,385,200ns\"; half", filler, megabytes * 500'000LL));
        user.write("gpuci.yml", R"(benchmarks:
  - name: flood
    files: flood.sh
    run: ./flood.sh $WORD
    matrix: {WORD: [PASSED, FAILED]}
    metrics: [{name: time, pattern: 'took ([0-9,]+ns)'}]
    check: {contains: took, rejects: FAIL})");
        const Cost passing = costOf(user, {"--processes", "1", "--param", "WORD=PASSED"});
        const bool found = user.read("result.json").contains("42385200");
        const Cost failing = costOf(user, {"--processes", "1", "--param", "WORD=FAILED"}, 1);
        const double peak = std::max(passing.megabytes, failing.megabytes);
        fmt::print(
            "{} MB as {}: {:.1f} s, at most {:.0f} MB of memory (under 200); the figure in the middle was {}; a log of {} MiB was kept\n",
            megabytes, name, passing.seconds, peak, found ? "read" : "MISSED",
            QFileInfo(user.path(".gpuci/artifacts/local/flood_WORD=FAILED/gpuci-output.log")).size() >> 20);
        met = met && found && peak < 200;
    }
    return met;
}

} // namespace

int main(int argc, char** argv)
try {
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const QString part = arguments.value(1);
    if (!QStringList{"", "overhead", "output"}.contains(part))
        throw std::runtime_error("usage: programs_bench [overhead [CASES] | output [MEGABYTES]]");
    const bool quick = part == "output" || overhead(std::max(arguments.value(2, "500").toInt(), 1));
    const bool bounded = part == "overhead" || output(arguments.value(2, "1000").toInt());
    return quick && bounded ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
