#include "core/programs/settings/host_paths.h"

#include "core/plan/file_kinds.h"
#include "core/project/shell_script.h"

#include <QDir>

namespace gpuci {
namespace {

bool leadsFromRoot(const QString& path)
{
    return path.startsWith('/') || path.startsWith('~') || path.startsWith('$');
}

/// Without a launcher such as `timeout 5` before the program.
QStringList programAndArguments(QStringList words)
{
    static const QRegularExpression launcher(
        R"((^|/)(env|exec|command|time|timeout|nice|nohup|stdbuf|taskset|numactl|mpirun|mpiexec|srun|uv|poetry)$)");
    static const QRegularExpression option(R"(^(-.*|\d[^/]*|\w+=.*|run)$)");
    while (words.value(0).contains(launcher))
        for (words.removeFirst(); words.value(0).contains(option);)
            words.removeFirst();
    return words;
}

} // namespace

std::vector<RunFile> filesRunBy(const QString& commands)
{
    static const QRegularExpression interpreter(R"((^|/)(\.|source|(ba|da|z)?sh|python[\d.]*|perl|ruby|node|julia|lua|Rscript)$)");
    static const QRegularExpression inlineCode("^-[a-z]*[cm]$");
    std::vector<RunFile> files;
    QString folder = ".";
    const auto resolved = [&](const QString& path) { return QDir::cleanPath(leadsFromRoot(path) ? path : folder + '/' + path); };
    for (const ShellCommand& command : simpleCommands(commands)) {
        QStringList words = programAndArguments(command.words);
        const QString program = words.isEmpty() ? QString() : words.takeFirst();
        if (program == "cd") {
            folder = resolved(words.value(0, "~"));
        } else if (program.contains(interpreter)) {
            while (words.value(0).startsWith('-') && !words.first().contains(inlineCode))
                words.removeFirst();
            if (!words.isEmpty() && !words.first().startsWith('-'))
                files.push_back({resolved(words.first()), true});
        } else if (program.contains('/')) {
            files.push_back({resolved(program), isScript({program, {}})});
        }
    }
    return files;
}

QString hostPathOf(const QString& path, const BuildSpec& build)
{
    if (leadsFromRoot(path))
        return path;
    for (const auto& [name, target] : build.data)
        if ((path + '/').startsWith(name + '/'))
            return QDir::cleanPath(target + path.sliced(name.size()));
    return {};
}

} // namespace gpuci
