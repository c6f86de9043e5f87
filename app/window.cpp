#include "app/window.h"

#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "views/window/main_window.h"

#include <QApplication>

namespace gpuci {
namespace {

/// Qt aborts when it can open no display. Until it has one, that ends in advice instead.
void whileOpeningDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message)
{
    static QString firstComplaint;
    if (type != QtDebugMsg && firstComplaint.isEmpty())
        firstComplaint = message.section('\n', 0, 0).trimmed();
    if (type != QtFatalMsg)
        return;
    console::error(text("cannot open the window ({}). Without a display, name a command, such as: gpuci-app test. "
                        "gpuci-app --help lists them.",
        firstComplaint));
    std::_Exit(static_cast<int>(ExitCode::Usage));
}

} // namespace

ExitCode runWindow(int& argc, char** argv)
{
    const QtMessageHandler usual = qInstallMessageHandler(whileOpeningDisplay);
    QApplication application(argc, argv);
    qInstallMessageHandler(usual);
    QApplication::setDesktopFileName("gpuci-app");

    views::MainWindow window;
    window.start(QApplication::arguments().value(1));
    window.show();
    // Ctrl-C closes it as the user would, so remote work stops and rented machines are given back.
    const std::stop_callback interrupted(
        interruption(), [&window] { QMetaObject::invokeMethod(&window, &QWidget::close, Qt::QueuedConnection); });
    QApplication::exec();
    return interruption().stop_requested() ? ExitCode::Interrupted : ExitCode::Passed;
}

} // namespace gpuci
