#include "core/plan/own_copy.h"

#include "core/project/shell_script.h"
#include <QRegularExpression>

namespace gpuci {

OwnCopies::OwnCopies(const QDir& project, const SourceTree& baseline, const std::vector<Target>& targets)
    : folder(project)
    , workTree(project)
    , m_baseline(baseline)
{
    // One side's commands serve all targets, so only what they agree on can go into those.
    const auto everyTarget = [&](const auto& has) { return std::ranges::all_of(targets, has, &Target::environment); };
    const auto heldIn = [this](const QString& words) {
        QStringList paths;
        for (const Mention& mention : mentionsIn(words))
            if (held(mention.path))
                paths << mention.path;
        return paths;
    };
    for (const Target& target : targets) {
        for (const remote::Variable& each : target.environment.variables) {
            if (!everyTarget([&](const remote::Environment& other) { return std::ranges::count(other.variables, each) > 0; }))
                byTargets.code << (each.name.startsWith("GPUCI_") ? QStringList() : heldIn(each.value));
            else if (&target == &targets.front())
                variables.push_back(each);
        }
    }
    for (const Target& target : targets) {
        const QString& setup = target.environment.setup;
        const bool agreed = everyTarget([&](const remote::Environment& other) { return other.setup == setup; });
        for (const ShellCommand& command : simpleCommands(setup)) {
            const bool exported = command.words.value(0) == "export";
            const QStringList paths = heldIn(setup.mid(command.start, command.end - command.start));
            if (!command.words.isEmpty() && !exported)
                byTargets.others << paths;
            else if (!exported || !agreed)
                byTargets.code << (exported ? paths : heldIn(command.assignments.join('\n')));
            else if (!paths.isEmpty() && &target == &targets.front())
                exports += setup.mid(command.start, command.end - command.start) + '\n';
        }
    }
}

std::vector<OwnCopies::Mention> OwnCopies::mentionsIn(const QString& words) const
{
    // A path may be spelt out, with or without backslashes, or start from the home folder or from a variable.
    QStringList starts;
    for (const QString& top : workTree.tops()) {
        QString& pattern = starts.emplace_back();
        for (const QChar letter : top)
            pattern +=
                (letter.isLetterOrNumber() || letter.isSurrogate() ? QString(letter) : R"(\\?)" + QRegularExpression::escape(letter));
    }
    const QRegularExpression mention(
        text(R"((?:(?<![\w./~}}$-])|(?<=-[IL]))(?:({})|(~)|\$(?|\{{(\w+)\}}|(\w+)))(?![\w.-])((?:/(?:\\.|[^\s'"`;|&<>():,$*?])*)?))",
            starts.join('|')));

    std::vector<Mention> found;
    for (const QRegularExpressionMatch& match : mention.globalMatch(words)) {
        const QString name = match.hasCaptured(2) ? "HOME" : match.captured(3);
        const auto own = std::ranges::find(variables, name, &remote::Variable::name);
        const QString start = match.hasCaptured(1) ? workTree.tops().first()
            : own != variables.end()               ? own->value
            : name.endsWith("PWD")                 ? QString()
                                                   : qEnvironmentVariable(qUtf8Printable(name));
        const QString rest = match.captured(4);
        for (qsizetype taken = 0; !start.isEmpty() && taken <= rest.size(); ++taken) {
            const bool whole = taken == rest.size() || rest[taken] == '/';
            if (const auto root = whole ? workTree.locate(start + rest.first(taken).remove('\\')) : std::nullopt) {
                found.push_back({match.capturedStart(), match.capturedStart(4) + taken, *root,
                    QDir::cleanPath(*root + rest.sliced(taken).remove('\\'))});
                break;
            }
        }
    }
    return found;
}

bool OwnCopies::held(const QString& path) const
{
    return !m_baseline.borrows(path) && (!m_baseline.list(path).isEmpty() || m_baseline.find(path));
}

} // namespace gpuci
