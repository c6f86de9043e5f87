#include "app/command_line.h"
#include "app/terminal/console.h"
#include "core/store/baselines.h"
#include "remote/error.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    using namespace gpuci;
    const QCoreApplication application(argc, argv);
    const auto fail = [](const std::exception& error, ExitCode code) {
        console::error(error.what());
        return static_cast<int>(code);
    };
    try {
        return static_cast<int>(runCommandLine(QCoreApplication::arguments().mid(1)));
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
