#include "tests/support/sandbox.h"

#include "core/result/result_json.h"
#include "core/text/input_error.h"

#include <QRegularExpression>

namespace gpuci::testing {

const CaseResult& Finished::row(const QString& label) const
{
    const auto words = [](const QString& each) {
        QStringList all = each.split(' ');
        all.sort();
        return all;
    };
    for (const CaseResult& each : run.results)
        if (words(each.label()) == words(label))
            return each;
    qWarning("There is no row %s in:\n%s", qPrintable(label), qPrintable(text));
    throw std::out_of_range(label.toStdString());
}

Sandbox::Sandbox()
    : environment(QProcessEnvironment::systemEnvironment())
{
    QDir().mkpath(path());
    for (const QString name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "GPUCI_LEASE_DIR"})
        environment.insert(name, m_folder.filePath(name));
    environment.insert("GPUCI_WORK_DIR", sharedCache("host"));
    environment.insert("POCL_CACHE_DIR", sharedCache("pocl"));
    environment.insert("NVCC", GPUCI_NVCC);
    environment.insert("LC_ALL", "C.UTF-8");
    // Neither a developer's keys nor the CI job that runs the tests may reach the program.
    static const QRegularExpression outside("^(SSH_AUTH_SOCK|GPUCI_(RUN_ID|KNOWN_HOSTS|SMTP_.*)|.*_API_KEY|(GITHUB|GH|GITLAB|CI)_.*)$");
    for (const QString& name : environment.keys().filter(outside))
        environment.remove(name);
}

QString Sandbox::path(const QString& name) const
{
    return QDir::cleanPath(m_folder.filePath("my café/" + name));
}

void Sandbox::write(const QString& name, const QByteArray& content) const
{
    writeFile(path(name), content);
}

QByteArray Sandbox::read(const QString& name) const
{
    return readInputFile(path(name), 512);
}

void Sandbox::replace(const QString& name, const QByteArray& before, const QByteArray& after) const
{
    if (!read(name).contains(before))
        throw std::out_of_range(before.toStdString());
    write(name, read(name).replace(before, after));
}

std::unique_ptr<QProcess> Sandbox::start(const QStringList& arguments) const
{
    auto process = std::make_unique<QProcess>();
    process->setWorkingDirectory(path());
    process->setProcessEnvironment(environment);
    process->setProcessChannelMode(QProcess::MergedChannels);
    process->setStandardInputFile(QProcess::nullDevice());
    process->start(GPUCI_APP, arguments);
    process->waitForStarted();
    return process;
}

Finished Sandbox::run(const QStringList& arguments) const
{
    const auto process = start(arguments);
    const bool exited = process->waitForFinished(800'000) && process->exitStatus() == QProcess::NormalExit;
    return {exited ? process->exitCode() : -1, QString::fromUtf8(process->readAll()), {}};
}

Finished Sandbox::results(const QStringList& arguments) const
{
    const QString json = m_folder.filePath("result.json");
    QFile::remove(json);
    Finished finished = run(arguments + QStringList{"--json", json});
    if (QFile::exists(json))
        finished.run = loadRun(json);
    return finished;
}

Finished Sandbox::test(const QStringList& arguments) const
{
    return results(QStringList{"test", "-n", "3", "-w", "1", "--processes", "1"} + arguments);
}

QString sharedCache(const QString& name)
{
    return GPUCI_BUILD_DIR "/tests/cache/" + name;
}

} // namespace gpuci::testing
