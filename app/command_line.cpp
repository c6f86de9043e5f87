#include "app/command_line.h"

#include "app/syntax/syntax.h"
#include "app/terminal/console.h"
#include "app/terminal/old_reports.h"
#include "core/format/wording.h"

namespace gpuci {
namespace {

/// The same measurement again, without what writes, trusts or waits.
QString repeatable(const QStringList& arguments, const QStringList& scriptArguments)
{
    const QStringList switches{"--replace", "--force", "--watch", "--accept-new-host-keys", "-v", "--verbose"};
    QStringList withValue{"--save-baseline", "--artifacts", "--slowest"};
    for (const FormatInfo& format : formats())
        withValue << format.flag;
    QStringList kept;
    for (qsizetype i = 0; i < arguments.size(); ++i) {
        if (withValue.contains(arguments[i]))
            ++i;
        else if (!switches.contains(arguments[i]) && !withValue.contains(arguments[i].section('=', 0, 0)))
            kept << arguments[i];
    }
    return commandFor(kept + scriptArguments);
}

/// After a Python file, "--" and all that follows are the script's.
QStringList takeScriptArguments(QStringList& arguments)
{
    const qsizetype mark = arguments.indexOf("--");
    if (mark < 0 || std::ranges::none_of(arguments.first(mark), isPythonFile))
        return {};
    return std::exchange(arguments, arguments.first(mark)).sliced(mark);
}

/// In CI, a variable that is not set leaves an empty value. To read that as no flag would switch the gate off.
void refuseEmptyValues(const QStringList& arguments)
{
    for (qsizetype i = 0; i < arguments.size(); ++i) {
        const QString word = arguments[i].trimmed();
        const bool joined = word.startsWith("--") && word.indexOf('=') == word.size() - 1;
        const QString flag = joined ? word.chopped(1) : arguments.value(i - 1);
        if (joined || word.isEmpty())
            throw InputError(text("{} is empty. Is a variable not set?", flag.startsWith('-') ? "the value of " + flag : "an argument"));
    }
}

} // namespace

Mode modeFor(const QStringList& arguments)
{
    const QFileInfo first(arguments.value(0));
    const bool opens = first.exists() || (QStringList{"yml", "yaml", "json"}.contains(first.suffix()) && !first.filePath().startsWith('-'));
    if (arguments.isEmpty() || (arguments.size() == 1 && opens && !Syntax().commands().contains(arguments[0])))
        return Mode::Window;
    const auto draws = [](const QString& word) { return QStringList{"--html", "--email"}.contains(word.section('=', 0, 0)); };
    return std::ranges::any_of(arguments, draws) ? Mode::TerminalWithPlots : Mode::Terminal;
}

ExitCode runCommandLine(QStringList arguments)
{
    static const QStringList questions{"-h", "--help", "--version"};
    Syntax syntax;
    const QStringList scriptArguments = takeScriptArguments(arguments);
    const bool headless = arguments.removeAll("--headless") > 0;
    const QString first = arguments.value(0);
    if (!syntax.commands().contains(first) && !questions.contains(first)) {
        if (!headless)
            throw InputError(text(
                "name a command, such as: gpuci-app test kernel.cu. gpuci-app --help lists them.{}", suggestion(first, syntax.commands())));
        arguments.prepend("test");
    }
    removeOldReports(arguments);
    refuseEmptyValues(arguments);
    if (syntax.isGroup(first) && arguments.value(1, "-").startsWith('-') && !questions.contains(arguments.value(1)))
        arguments.insert(1, "list");

    if (const Parser::Parsed parsed = syntax.parse(arguments); parsed != Parser::Parsed::Command)
        return parsed == Parser::Parsed::Answered ? ExitCode::Passed : ExitCode::Usage;
    Options options = syntax.options();
    options.selection.scriptArguments = scriptArguments.mid(1);
    options.settings.command = repeatable(arguments, scriptArguments);
    if (first != "cloud")
        commands::reapAfterCrash();
    const ExitCode code = syntax.command()(options);
    console::requireOutputWritten();
    return code;
}

} // namespace gpuci
