#include "core/plan/secrets.h"

#include "core/plan/file_kinds.h"
#include "core/project/shell_script.h"
#include "remote/text.h"

#include "core/plan/work_tree.h"
#include "core/project/kind.h"
#include <QRegularExpression>
#include <span>

namespace gpuci {
namespace {

constexpr qsizetype shortestCredential = 4;
constexpr qsizetype shortestValue = 6;
/// Logs and messages are cut to size, and a cut may fall inside a credential.
constexpr qsizetype shortestPiece = 10;
const QString stars = "***";

quint64 startOf(QStringView value)
{
    quint64 start = 0;
    for (const QChar letter : value.first(shortestCredential))
        start = (start << 16U) | letter.unicode();
    return start;
}

bool namesCredential(const QString& name)
{
    static const QRegularExpression words(
        R"(token(?!s|iz)|secret|passw|passphrase|credential|apikey|(^|[_.-])(key|pass|pwd|pin|pat|auth|authorization|cookie|dsn)($|[_.-]))",
        QRegularExpression::CaseInsensitiveOption);
    return name.contains(words);
}

/// A long run of letters and digits that is no word.
bool looksRandom(const QString& value)
{
    static const QRegularExpression run(R"((?=[A-Za-z\d]*\d[A-Za-z]+\d)[A-Za-z\d]{16})");
    return !value.startsWith('/') && !value.contains(' ') && value.contains(run);
}

bool isCredential(const QString& name, const QString& value)
{
    // A path, a variable, a switch or a count.
    static const QRegularExpression harmless(R"(^((~|/[a-z]+)/.*|\$[\w{(].*|[Tt]rue|[Ff]alse|[Nn]one|null|\d{1,5})$)");
    return looksRandom(value) || (namesCredential(name) && !value.contains(harmless));
}

/// These choose the toolchain and the device, and messages must be able to name them.
bool isOurSetting(const QString& name)
{
    static const QRegularExpression ours("^(GPUCI_.*|NVCC|HIPCC|CXX|NCU|COMPUTE_SANITIZER|CUDA_(HOME|PATH)|ROCM_PATH|.*_VISIBLE_DEVICES)$");
    return name.contains(ours);
}

/// NAME=VALUE, NAME: VALUE and "NAME": "VALUE", several to a line.
Parameters assignmentsIn(const QString& line)
{
    static const QRegularExpression assignment(R"re(([\w.-]+)["']?\s*[=:]\s*(?|"([^"]*)"|'([^']*)'|(\S+)))re");
    Parameters found;
    for (const QRegularExpressionMatch& match : assignment.globalMatch(line))
        found.push_back({match.captured(1), match.captured(2)});
    return found;
}

} // namespace

void Secrets::add(const Target& target)
{
    for (const auto& [name, value] : target.environment.variables)
        addValue(name, value, '$' + name);
    const QString options = target.container ? remote::quote(target.container->options) : QString();
    addCredentials(target.environment.setup);
    for (const ShellCommand& command : simpleCommands(target.environment.setup + '\n' + options)) {
        QString flag;
        for (const QString& word : command.assignments + command.words) {
            if (word.contains('='))
                addValue(word.section('=', 0, 0), word.section('=', 1), stars);
            else if (isCredential(flag, word))
                addCredential(word, stars);
            flag = word.startsWith("--") ? word : QString();
        }
    }
}

void Secrets::add(const std::vector<StoredFile>& files)
{
    for (const StoredFile& file : files) {
        if (!file.isPrivate || !file.content || file.content->contains('\0'))
            continue;
        const QString content = QString::fromUtf8(*file.content).remove(QChar::ByteOrderMark);
        addCredentials(content);
        if (isCode({file.path, *file.content}) || isHeader(file.path))
            continue; // a compiler's errors are no use without the lines that they quote
        for (const QString& line : content.split('\n')) {
            addValue({}, line, stars);
            for (const auto& [name, value] : assignmentsIn(line))
                addValue(name, value, stars);
        }
    }
}

void Secrets::add(const Project& project)
{
    QStringList paths;
    for (const Benchmark& benchmark : project.benchmarks)
        for (const Variant& variant : benchmark.variants)
            for (const QString& path : variant.kind->outline(variant).hostPaths)
                paths << project.folder.absoluteFilePath(path);
    paths.removeDuplicates();
    paths.removeIf(
        [](const QString& path) { return !QFileInfo(path).isFile() || QFileInfo(path).size() > 1 << 16 || !QFileInfo(path).isReadable(); });
    if (paths.isEmpty())
        return;
    const WorkTree workTree(project.folder);
    for (const QString& path : paths)
        if (const auto inside = workTree.locate(path); inside && workTree.isUnmanaged(*inside))
            add(std::vector{StoredFile{path, {}, readInputFile(path, 1), false, 0, true}});
}

void Secrets::addCredentials(const QString& lines)
{
    // In source code, `key = next(i)` is no credential.
    static const QRegularExpression code(R"([(\[]|[;,]$)");
    for (const QString& line : lines.split('\n'))
        for (const auto& [name, value] : assignmentsIn(line))
            if (!isOurSetting(name) && isCredential(name, value) && !value.contains(code))
                addCredential(value, stars);
}

void Secrets::addValue(const QString& name, const QString& value, const QString& shown)
{
    static const QRegularExpression numbers(R"(^[-+\d\s.,:eE]*$)");
    static const QRegularExpression passwordInUrl(R"(://(?:[^/:@\s]*:)?([^/@\s]+)@)");
    if (isOurSetting(name))
        return;
    for (const QString& line : value.split('\n')) {
        const QString trimmed = line.trimmed();
        addCredential(passwordInUrl.match(trimmed).captured(1), stars);
        if (isCredential(name, trimmed))
            addCredential(trimmed, shown);
        else if (trimmed.size() >= shortestValue && !trimmed.contains(numbers))
            m_byStart.insert(startOf(trimmed), {trimmed, shown, false});
    }
}

void Secrets::addCredential(const QString& value, const QString& shown)
{
    constexpr qsizetype longestCut = 256;
    if (value.size() < shortestCredential)
        return;
    m_anyCredential = true;
    for (auto [known, end] = m_byStart.equal_range(startOf(value)); known != end; ++known)
        if (known->credential && known->value == value)
            return;
    m_byStart.insert(startOf(value), {value, shown, true});
    for (qsizetype at = 0; looksRandom(value) && at + shortestPiece <= std::min(value.size(), longestCut); ++at)
        m_byStart.insert(startOf(QStringView(value).sliced(at)), {value.sliced(at, shortestPiece), shown, true});
}

QString Secrets::masked(const QString& words, bool credentialsOnly) const
{
    if (m_byStart.isEmpty() || (credentialsOnly && !m_anyCredential))
        return words;
    QString result;
    qsizetype copied = 0;
    for (qsizetype at = 0; at + shortestCredential <= words.size(); ++at) {
        const QStringView rest = QStringView(words).sliced(at);
        for (auto [secret, end] = m_byStart.equal_range(startOf(rest)); secret != end; ++secret) {
            if ((credentialsOnly && !secret->credential) || !rest.startsWith(secret->value))
                continue;
            if (at >= copied)
                result += words.sliced(copied, at - copied) + secret->shown;
            copied = std::max(copied, at + secret->value.size());
        }
    }
    return copied == 0 ? words : result + words.sliced(copied);
}

void Secrets::hide(CaseResult& row) const
{
    row.error = hidden(row.error);
    for (QString& warning : row.warnings)
        warning = hidden(warning);
    if (row.profile) {
        row.profile->problem = hidden(row.profile->problem);
        for (HotLine& line : row.profile->lines)
            line.source = masked(line.source, true);
        if (row.profile->timeline)
            row.profile->timeline->problem = hidden(row.profile->timeline->problem);
    }
    row.code.flags = masked(row.code.flags, true);
    for (Parameter& parameter : row.params)
        parameter.value = masked(parameter.value, true);
    for (Metric& metric : row.metrics)
        metric.unit = masked(metric.unit, true);
}

void Secrets::hide(Run& run) const
{
    run.definition = masked(run.definition, true);
    for (StoredFile& file : run.files) {
        const QString content = m_anyCredential && file.content ? QString::fromUtf8(*file.content) : QString();
        file.isPrivate = file.isPrivate || masked(content, true) != content;
    }
    for (ChangedFile& file : run.comparison ? run.comparison->changedFiles : std::span<ChangedFile>()) {
        file.before = masked(file.before, true);
        file.after = masked(file.after, true);
    }
}

TargetFingerprint fingerprintOf(const Target& target)
{
    TargetFingerprint fingerprint{target.name, {}};
    // So few digits that guessing a value from them gives thousands of wrong ones.
    const auto add = [&](const QString& name, const QString& value) {
        fingerprint.settings.push_back({name, '#' + remote::contentHash((name + '=' + value).toUtf8()).left(4)});
    };
    for (const auto& [name, value] : target.environment.variables)
        add("env " + name, value);
    if (!target.environment.setup.isEmpty())
        add("setup", target.environment.setup);
    if (target.container)
        add("container", target.container->image + ' ' + target.container->options.join(' '));
    return fingerprint;
}

} // namespace gpuci
