#include "core/programs/settings/matrix_use.h"

#include "core/plan/file_kinds.h"
#include "core/programs/settings/host_paths.h"
#include "core/programs/settings/program_spec.h"

#include <list>

namespace gpuci {
namespace {

/// Names of variables, and of files.
QSet<QString> wordsIn(const QString& content)
{
    static const QRegularExpression word(R"([\w.+-]+)");
    static const QRegularExpression joint(R"(\W)");
    QSet<QString> words;
    for (const QRegularExpressionMatch& match : word.globalMatch(content)) {
        words << match.captured();
        for (const QString& part : match.captured().split(joint))
            words << part;
    }
    return words;
}

} // namespace

MatrixUse::MatrixUse(const Variant& variant, const Payload& payload)
{
    const ProgramSpec& program = programOf(variant);
    m_ofBuild = wordsIn(program.build.step.command);
    m_ofRun = wordsIn(QStringList{program.run.command, program.check.golden, program.check.output, program.results}.join(' '));
    m_opaque = std::ranges::any_of(filesRunBy(program.build.step.command),
        [&](const RunFile& file) { return file.script && !hostPathOf(file.path, program.build).isEmpty(); });

    std::list<const remote::File*> unreached;
    for (const QString& path : payload.pathsOf(variant))
        if (const remote::File* file = payload.file(path); !isProjectFileName(path) && !file->content.contains('\0'))
            unreached.push_back(file);
    const auto isCompilerInput = [](const remote::File& file) { return isHeader(file.path) || (isCode(file) && !isScript(file)); };
    const auto reach = [&](const remote::File* file) {
        const QString name = file->path.section('/', -1);
        const bool named = m_ofBuild.contains(name) || (name.endsWith(".py") && m_ofBuild.contains(name.chopped(3)));
        const bool reached = isBuildFile(file->path) || (named && !isCompilerInput(*file));
        if (reached)
            m_ofBuild += wordsIn(QString::fromUtf8(file->content));
        return reached;
    };
    while (!program.build.step.command.isEmpty() && unreached.remove_if(reach) > 0) { }
    for (const remote::File* file : unreached)
        if (isCode(*file) || isHeader(file->path))
            m_ofRun += wordsIn(QString::fromUtf8(file->content));
}

bool MatrixUse::reachesBuild(const QString& name) const
{
    // Compilers and build tools read these without being told; libraries read those when the program runs.
    static const QRegularExpression ofTools("^(CC|CXX|FC|NVCC|CUDAARCHS|TORCH_CUDA_ARCH_LIST|.*FLAGS|(CMAKE|CARGO)_.*)$");
    static const QRegularExpression ofLibraries("^((OMP|KMP|MKL|NCCL|UCX|HSA)_.*|.*_(VISIBLE_DEVICES|NUM_THREADS))$");
    return m_opaque || m_ofBuild.contains(name) || name.contains(ofTools) || !(m_ofRun.contains(name) || name.contains(ofLibraries));
}

} // namespace gpuci
