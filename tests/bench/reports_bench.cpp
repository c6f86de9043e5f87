// How long each report takes for a large run, and how large it gets. Usage: reports_bench [ROWS [FOLDER]]

#include "core/report/report.h"
#include "core/text/input_error.h"
#include "tests/core/report/scripted_runs.h"
#include "views/plots/svg_plotter.h"

#include <QApplication>
#include <QElapsedTimer>
#include <cstdio>

using namespace gpuci;

int main(int argc, char** argv)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    const int rows = arguments.value(1, "5000").toInt();
    const Run run = testing::largeRun(rows, 100);
    fmt::print("{} rows, each with 5 processes of 100 samples on both sides. The aim for 5,000: Markdown in 2 s, HTML in 10 s.\n", rows);

    views::SvgPlotter plotter;
    for (const FormatInfo& format : formats()) {
        QElapsedTimer timer;
        timer.start();
        const QByteArray report = render(format.format, run, &plotter);
        fmt::print("{:<34}{:>8.2f} s{:>12} bytes\n", format.title, static_cast<double>(timer.elapsed()) / 1000, report.size());
        std::fflush(stdout);
        if (arguments.size() > 2)
            writeFile(text("{}/{}.{}", arguments[2], QString(format.flag).mid(2), format.suffix), report);
    }
}
