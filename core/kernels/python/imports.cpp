#include "core/kernels/python/imports.h"

#include "core/kernels/python/gpu_mode.h"
#include "core/kernels/settings/kernel_spec.h"
#include "core/plan/listing.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// A project often has folders with these names, for its kernels in each.
const QStringList frameworks{"numpy", "torch", "triton", "cupy", "jax"};

QString pathIn(const QString& folder, const QString& name)
{
    return QDir::cleanPath(folder + '/' + name);
}

/// Every dotted name that the text might import. Those that are relative start with dots.
QStringList importsIn(const QString& source)
{
    static const QRegularExpression statement(R"((?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|[^\n;#]*))",
        QRegularExpression::MultilineOption | QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression dynamic(R"((?:import_module|__import__)\(\s*["']([\w.]+))");
    static const QRegularExpression aside(R"(#[^\n]*|\bas\s+\w+|[()\s])");
    QStringList names;
    for (const QRegularExpressionMatch& match : statement.globalMatch(QString(source).remove("\\\n"))) {
        const QString from = match.captured(1);
        for (const QString& name : match.captured(2).remove(aside).split(',', Qt::SkipEmptyParts))
            names << (from.isEmpty() || from.endsWith('.') ? from + name : from + '.' + name);
    }
    for (const QRegularExpressionMatch& match : dynamic.globalMatch(source))
        names << match.captured(1);
    return names;
}

/// The C++ and CUDA files that it names, for an extension that it builds, and the headers that those include.
QStringList codeNamedIn(const QString& source)
{
    static const QRegularExpression literal(R"(["']/?([\w./-]+\.(?:cu|cuh|hip|cpp|cc|c|h|hpp|ptx))["'])");
    QStringList names;
    for (const QRegularExpressionMatch& match : literal.globalMatch(source))
        names << match.captured(1);
    return names;
}

/// Globs for the data files that it names, and for the modules whose names it puts together.
QStringList globsNamedIn(const QString& source)
{
    static const QRegularExpression data(
        R"(["'](?:\{[^}"']*\}/|\.?/)?([\w{}%*/.-]+\.(?:json|ya?ml|toml|ini|cfg|txt|csv|np[yz]|pth?|safetensors|pkl|bin))["'])");
    static const QRegularExpression computed(R"((?:import_module|__import__)\(\s*+(?!["'][\w.]+["']\s*[,)])f?(?:["'](\w*))?)");
    static const QRegularExpression field(R"(\{[^}]*\}|%\w)");
    QStringList globs;
    for (const QRegularExpressionMatch& match : data.globalMatch(source)) {
        const QString glob = match.captured(1).replace(field, "*");
        globs << (glob.startsWith('*') || glob.startsWith("..") ? glob : "**/" + glob);
    }
    for (const QRegularExpressionMatch& match : computed.globalMatch(source))
        globs << match.captured(1) + "*.py";
    globs.removeDuplicates();
    return globs;
}

class ImportWalk {
public:
    ImportWalk(const Variant& variant, Payload& payload, const SourceTree& tree)
        : m_variant(variant)
        , m_payload(payload)
        , m_tree(tree)
    {
    }

    void run()
    {
        for (const QString& path : m_variant.files)
            add(m_payload.fromFolder(path));
        const QString source = m_paths.first();
        if (const auto task = m_variant.entry.isEmpty() ? readGpuModeTask(source, [this](const QString& path) { return m_tree.find(path); })
                                                        : std::nullopt) {
            add(task->path);
            for (const auto& [name, path] : task->files)
                add(path);
        }
        findRoots(QFileInfo(source).path());
        for (qsizetype next = 0; next < m_paths.size(); ++next)
            follow(m_paths.at(next));
        m_payload.addModules(m_variant, m_paths, std::move(m_modules), m_tree);
    }

private:
    bool isPackage(const QString& folder) const { return m_tree.find(pathIn(folder, "__init__.py")).has_value(); }

    void add(const QString& path)
    {
        if (!std::exchange(m_seen[path], true))
            m_paths << path;
    }

    /// The source's folder, those of include_dirs, and those above it as far as the project or its packaging goes.
    void findRoots(const QString& beside)
    {
        constexpr int mostLevels = 8;
        m_roots << beside;
        for (const QString& folder : m_variant.includeDirs)
            m_roots << m_payload.fromFolder(folder);
        QString top = beside;
        while (isPackage(top) && top != "." && !top.endsWith("..") && isPackage(pathIn(top, "..")) && pathIn(top, "..") != ".")
            top = pathIn(top, "..");
        if (isPackage(top) && top != "." && !top.endsWith(".."))
            resolve(pathIn(top, ".."), {QFileInfo(top).fileName()}, true);

        QStringList above;
        QStringList inProject;
        for (QString folder = beside; above.size() < mostLevels; folder = pathIn(folder, "..")) {
            above << folder;
            inProject = folder == "." ? above : inProject;
            const QStringList packaging{pathIn(folder, "pyproject.toml"), pathIn(folder, "setup.py"), pathIn(folder, "setup.cfg")};
            if (const auto found = std::ranges::find_if(packaging, [this](const QString& path) { return m_tree.find(path).has_value(); });
                found != packaging.end()) {
                m_payload.addLocal(*found, {}, m_tree); // so that a baseline finds the same
                inProject = above.size() > inProject.size() ? above : inProject;
                if (above.contains(".") || beside.startsWith(".."))
                    break;
            }
        }
        for (const QString& folder : inProject)
            if (!isPackage(folder))
                m_roots << folder << pathIn(folder, "src") << pathIn(folder, "python");
        m_roots.removeDuplicates();
    }

    /// Whether the folder holds that module.
    bool resolve(const QString& root, const QStringList& parts, bool isTopLevel)
    {
        QString path = root;
        for (const QString& part : parts) {
            path = pathIn(path, part);
            if (isPackage(path)) {
                if (!std::exchange(m_seen[path + '/'], true))
                    addListed(path);
            } else if (m_tree.find(path + ".py")) {
                add(path + ".py");
            } else {
                continue;
            }
            if (isTopLevel)
                m_modules.own.try_emplace(parts.first(), root);
            return true;
        }
        return false;
    }

    void addListed(const QString& folderOrGlob)
    {
        const Listing listing = listFiles(folderOrGlob, m_tree, m_payload.folder());
        for (const QString& path : listing.files)
            if (!path.endsWith(".pyc"))
                add(path);
        for (const remote::File& rules : listing.ruleFiles)
            m_payload.addLocal(rules.path, {}, m_tree);
    }

    void follow(const QString path) // NOLINT(performance-unnecessary-value-param): the list that holds it grows
    {
        static const QRegularExpression code(R"(\.(py|cu|cuh|hip|cpp|cc|c|h|hpp)$)");
        const auto file = path.contains(code) ? m_tree.find(path) : std::nullopt;
        const QString source = file ? textOf(*file) : QString();
        const QString beside = QFileInfo(path).path();
        for (const QString& name : codeNamedIn(source))
            if (m_tree.find(pathIn(beside, name)))
                add(pathIn(beside, name));
        for (const QString& glob : path.endsWith(".py") && !m_seen.contains(beside + '/') ? globsNamedIn(source) : QStringList())
            if (!std::exchange(m_seen["glob " + pathIn(beside, glob)], true))
                addListed(pathIn(beside, glob));
        for (const QString& name : path.endsWith(".py") ? importsIn(source) : QStringList()) {
            const QStringList parts = name.split('.', Qt::SkipEmptyParts);
            if (parts.isEmpty() || kernelOf(m_variant).python.installed.contains(parts.first()))
                continue;
            if (name.startsWith('.')) {
                resolve(pathIn(beside, QString("../").repeated(name.indexOf(parts.first()) - 1)), parts, false);
            } else if (frameworks.contains(parts.first())) {
                m_modules.frameworks << parts.first();
            } else if (!std::exchange(m_seen["import " + name], true)) {
                const auto known = m_modules.own.find(parts.first());
                for (const QString& root : known != m_modules.own.end() ? QStringList{known->second} : m_roots)
                    if (resolve(root, parts, true))
                        break;
            }
        }
    }

    const Variant& m_variant;
    Payload& m_payload;
    const SourceTree& m_tree;
    QStringList m_roots;
    QStringList m_paths;
    QHash<QString, bool> m_seen;
    PythonModules m_modules;
};

} // namespace

void addPythonFiles(const Variant& variant, Payload& payload, const SourceTree& tree)
{
    if (payload.findSources(variant) == nullptr)
        ImportWalk(variant, payload, tree).run();
}

QString moduleNameOf(const Sources& sources)
{
    const QString& source = sources.files.first();
    for (const auto& [name, root] : sources.modules.own)
        if (const QString package = pathIn(root, name);
            source.startsWith(package + '/') && sources.paths.contains(package + "/__init__.py"))
            return QString(name + source.sliced(package.size()).chopped(3)).replace('/', '.').remove(".__init__");
    return {};
}

QStringList frameworksToPreload(const Sources& sources)
{
    const QSet<QString>& imported = sources.modules.frameworks;
    QStringList wanted;
    for (const QString& name : frameworks)
        if (name != "jax" && (imported.contains(name) || (name == "torch" && (imported.isEmpty() || imported.contains("triton")))))
            wanted << name;
    return wanted;
}

QString textOf(const remote::File& file)
{
    QByteArray content;
    file.read([&](const QByteArray& piece) { content += piece; });
    return QString::fromUtf8(content).replace("\r\n", "\n").replace('\r', '\n');
}

} // namespace gpuci
