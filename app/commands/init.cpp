#include "app/commands/commands.h"
#include "app/terminal/console.h"
#include "app/terminal/interrupt.h"
#include "app/terminal/terminal_prompter.h"
#include "core/engine/draft.h"

#include <QRegularExpression>

namespace gpuci::commands {
namespace {

QString draft(Project project, const Options& options)
{
    const std::vector<Target> targets = selectTargets(project, options.selection.targets);
    const Subjects files{{}, resolve(options.operands, Project::read({}, project.folder)).files};
    const Side side(withChoices(project, files, false, {}), DiskTree(project.folder));
    TerminalPrompter prompter;
    try {
        return draftBenchmarks(side, options.selection.targets.isEmpty() ? Target::local() : targets.front(), prompter,
            options.settings.acceptNewHostKeys, interruption());
    } catch (const InputError&) {
        // This machine may have no compiler, where the project's own machines do.
        if (!options.selection.targets.isEmpty() || targets.front().provider == Provider::Local)
            throw;
        return draftBenchmarks(side, targets.front(), prompter, options.settings.acceptNewHostKeys, interruption());
    }
}

/// The file with the entries at its end, if that adds them to its benchmarks and changes nothing else.
std::optional<QByteArray> appended(const QByteArray& content, const QString& entries, const Project& project, const QString& path)
{
    static const QRegularExpression firstEntry(R"(^benchmarks:.*\n(?:\s*(?:#.*)?\n)*( *)- )", QRegularExpression::MultilineOption);
    static const QRegularExpression lineStart("^(?=.)", QRegularExpression::MultilineOption);
    const QRegularExpressionMatch match = firstEntry.match(QString::fromUtf8(content));
    QString tail = QString(content.endsWith('\n') ? "" : "\n") + (project.document.find("benchmarks") == nullptr ? "benchmarks:\n" : "")
        + QString(entries).replace(lineStart, match.hasMatch() ? match.captured(1) : "  ");
    const QByteArray whole = content + tail.replace('\n', content.contains("\r\n") ? "\r\n" : "\n").toUtf8();
    try {
        const Project after = Project::read(parseYaml(whole, path), project.folder);
        return after.benchmarks.size() > project.benchmarks.size() ? std::optional(whole) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace

ExitCode init(const Options& options)
{
    QString path = options.path.isEmpty() ? options.selection.config : options.path;
    if (path.isEmpty() && !options.operands.isEmpty())
        path = Project::find(QDir::current());
    if (path.isEmpty() || path.endsWith('/') || QFileInfo(path).isDir())
        path = QDir::cleanPath(QDir(path).filePath("gpuci.yml"));
    const bool exists = QFileInfo::exists(path);
    if (exists && options.operands.isEmpty())
        throw InputError({path}, "it exists already. To add a kernel to it, run: gpuci-app init FILE");

    const QByteArray content = readInputFile(exists ? path : ":/gpuci.yml", documentLimitMebibytes);
    if (options.operands.isEmpty()) {
        writeFile(path, content);
        console::say(text("Wrote {}. Add your machines to it; then try: gpuci-app check", path));
        return ExitCode::Passed;
    }
    const Project project = Project::read(parseYaml(content, path), QFileInfo(path).absoluteDir());
    const QString entries = draft(project, options);
    console::say(entries.trimmed());
    if (const auto whole = appended(content, entries, project, path)) {
        writeFile(path, *whole);
        console::note(text("Added to {}.", path));
    } else {
        console::note(text("{} was left as it is: a name is taken, or benchmarks is not its last key. Paste this in yourself.", path));
    }
    return ExitCode::Passed;
}

} // namespace gpuci::commands
