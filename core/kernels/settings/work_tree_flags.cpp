#include "core/kernels/settings/work_tree_flags.h"

#include "core/kernels/settings/kernel_spec.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// Takes the flags that search a managed folder of the work tree out of `flags`, and gives those folders.
QStringList takeHeaderFolders(QStringList& flags, const WorkTree& workTree)
{
    static const QRegularExpression search("^(?:-I=?|-isystem=?|-iquote|--(?:system-include|include-path)=?)(.*)");
    QStringList folders;
    for (qsizetype i = 0; i < flags.size(); ++i) {
        const QRegularExpressionMatch match = search.match(flags[i]);
        const bool apart = match.captured(1).isEmpty();
        const QString written = !match.hasMatch() ? QString() : apart ? flags.value(i + 1) : match.captured(1);
        if (const auto folder = QFileInfo(written).isDir() ? workTree.locate(written) : std::nullopt;
            folder && !workTree.isUnmanaged(*folder)) {
            folders << *folder;
            flags.remove(i--, apart ? 2 : 1);
        }
    }
    return folders;
}

void addHeaderFolders(Variant& variant, QStringList flags, const WorkTree& workTree)
{
    for (QString& folder : variant.includeDirs)
        if (const auto inside = QFileInfo(folder).isDir() ? workTree.locate(folder) : std::nullopt;
            inside && !workTree.isUnmanaged(*inside))
            folder = *inside;
    flags = (traitsOf(variant.backend).usesNvcc ? flags : QStringList()) + kernelOf(variant).flags;
    variant.includeDirs << takeHeaderFolders(flags, workTree);
    variant.includeDirs.removeDuplicates();
}

} // namespace

void sendWorkTreeHeaders(Project& project)
{
    const WorkTree workTree(project.folder);
    for (Benchmark& benchmark : project.benchmarks)
        for (Variant& variant : benchmark.variants)
            if (variant.settings.type() == typeid(KernelSpec))
                addHeaderFolders(variant, project.nvccFlags, workTree);
}

void redirectKernel(Variant& variant, QStringList& projectFlags, const OwnCopies& own, Borrowed& borrowed)
{
    auto& spec = std::any_cast<KernelSpec&>(variant.settings);
    takeHeaderFolders(spec.flags, own.workTree);
    takeHeaderFolders(projectFlags, own.workTree);
    static const QRegularExpression library(R"(^-L|\.(a|o|so)$)");
    const QStringList flags = (traitsOf(variant.backend).usesNvcc ? projectFlags : QStringList()) + spec.flags + spec.libs;
    for (qsizetype i = 0; i < flags.size(); ++i) {
        for (const OwnCopies::Mention& mention : own.mentionsIn(flags[i])) {
            const bool linked = (flags[i].contains(library) || flags.value(i - 1) == "-L") && !mention.path.contains("site-packages/");
            if (QFileInfo::exists(own.folder.filePath(mention.path)))
                (linked || !own.workTree.isUnmanaged(mention.path) ? borrowed.code : borrowed.others) << mention.path;
        }
    }
}

} // namespace gpuci
