// How long from starting the program to a usable window: painted, with its benchmarks and machines listed.
//
//   window_bench [STARTS]
//
// Each start is a fresh process, on the display that Qt would choose. The first also unpacks the examples.

#include "tests/support/sandbox.h"
#include "views/machines/machine_model.h"
#include "views/projects/benchmark_model.h"
#include "views/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>

using namespace gpuci;

namespace {

int beTheWindow(int argc, char** argv)
{
    const QApplication application(argc, argv);
    views::MainWindow window;
    window.start();
    window.show();
    const auto listed = [&] {
        return window.findChild<views::BenchmarkModel*>()->rowCount() > 0 && window.findChild<views::MachineModel*>()->rowCount() > 0;
    };
    if (!QTest::qWaitForWindowExposed(&window, 60'000) || !QTest::qWaitFor(listed, 60'000))
        return 1;
    window.repaint();
    fmt::print("usable\n");
    std::fflush(stdout);
    return 0;
}

} // namespace

int main(int argc, char** argv)
{
    if (argc > 1 && qstrcmp(argv[1], "--child") == 0)
        return beTheWindow(argc, argv);
    const QCoreApplication application(argc, argv);
    const testing::Sandbox box;
    std::vector<qint64> times;
    for (int start = 0; start <= std::max(1, QCoreApplication::arguments().value(1, "10").toInt()); ++start) {
        QProcess child;
        child.setProcessEnvironment(box.environment);
        child.setProcessChannelMode(QProcess::ForwardedErrorChannel);
        QElapsedTimer clock;
        clock.start();
        child.start(QCoreApplication::applicationFilePath(), {"--child"});
        if (!child.waitForReadyRead(120'000))
            return 1;
        times.push_back(clock.elapsed());
        child.waitForFinished();
    }
    std::sort(times.begin() + 1, times.end());
    fmt::print("first start: {} ms\nlater starts: median {} ms, slowest {} ms (goal 500 ms)\n", times.front(),
        times[(times.size() + 1) / 2], times.back());
}
