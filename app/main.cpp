#include "app/command_line.h"
#include "app/terminal/console.h"
#include "app/window.h"
#include "core/store/baselines.h"
#include "remote/error.h"

#include <QApplication>
#include <QLoggingCategory>

namespace {

using namespace gpuci;

ExitCode run(int& argc, char** argv)
{
    const QStringList arguments(argv + 1, argv + argc);
    const Mode mode = modeFor(arguments);
    if (mode == Mode::Window)
        return runWindow(argc, argv);
    if (mode == Mode::Terminal) {
        const QCoreApplication application(argc, argv);
        return runCommandLine(arguments);
    }
    QLoggingCategory::setFilterRules("default.warning=false"); // Qt would complain that there is no desktop session
    // Not through the environment, which a program under test would inherit.
    std::array words{QByteArray(*argv), QByteArray("-platform"), QByteArray("offscreen")};
    std::array pointers{words[0].data(), words[1].data(), words[2].data(), static_cast<char*>(nullptr)};
    auto count = static_cast<int>(words.size());
    const QApplication application(count, pointers.data());
    return runCommandLine(arguments);
}

} // namespace

int main(int argc, char** argv)
{
    const auto fail = [](const std::exception& error, ExitCode code) {
        console::error(error.what());
        return static_cast<int>(code);
    };
    try {
        return static_cast<int>(run(argc, argv));
    } catch (const remote::Cancelled&) {
        return static_cast<int>(ExitCode::Interrupted);
    } catch (const NoBaseline& error) {
        return fail(error, ExitCode::Undecided);
    } catch (const InputError& error) {
        return fail(error, ExitCode::Usage);
    } catch (const std::exception& error) {
        return fail(error, ExitCode::Failed);
    }
}
