#include "tests/support/sshd.h"

#include "core/result/result_json.h"
#include "core/text/input_error.h"
#include "remote/tool.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace gpuci::testing {
namespace {

std::vector<pid_t> allProcesses()
{
    std::vector<pid_t> all;
    for (const QString& name : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs))
        all.push_back(name.toInt());
    return all;
}

QString publicKeyOf(const QString& path)
{
    return contentOf(path + ".pub").trimmed().section(' ', 0, 1);
}

QString pamMatrix()
{
    for (const QString& folder : QDir("/usr/lib").entryList({"*-linux-*"}))
        if (const QString module = "/usr/lib/" + folder + "/pam_wrapper/pam_matrix.so"; QFile::exists(module))
            return module;
    throw std::runtime_error("install libpam-wrapper");
}

} // namespace

Sshd::Sshd(const SshdOptions& options)
{
    QDir().mkpath(home());
    if (getuid() == 0)
        QDir().mkpath("/run/sshd"); // root's sshd insists on it
    authorize(makeKey(userKey()));
    QString config = options.config + '\n';
    for (const QString& type : options.hostKeyTypes) {
        makeKey(m_folder.filePath(type), type);
        config += text("HostKey {}\n", m_folder.filePath(type));
    }
    config += text("ListenAddress {0}\nAuthorizedKeysFile {1}/authorized_keys\nUsePAM {2}\nPasswordAuthentication {2}\n"
                   "KbdInteractiveAuthentication {2}\nPidFile none\nStrictModes no\nPermitRootLogin yes\nPermitUserRC no\n"
                   "AllowUsers tester\nLogLevel VERBOSE\n",
        options.address, m_folder.path(), options.password.isEmpty() ? "no" : "yes");
    writeFile(m_folder.filePath("config"), config.toUtf8());
    m_process.setProcessEnvironment(account(options));
    m_process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });

    // Another program may take the port first.
    for (int attempt = 0; attempt < 3; ++attempt) {
        m_port = LoopbackPort().number;
        m_process.start(
            "/usr/sbin/sshd", {"-D", "-f", m_folder.filePath("config"), "-E", m_folder.filePath("log"), "-p", QString::number(m_port)});
        const auto listening = [this] { return log().contains("Server listening"); };
        eventually([&] { return listening() || m_process.waitForFinished(1) || m_process.state() == QProcess::NotRunning; });
        if (listening())
            return;
    }
    throw std::runtime_error(("sshd did not start: " + log() + m_process.readAllStandardError()).toStdString());
}

Sshd::~Sshd()
{
    for (const pid_t session : sessions())
        kill(session, SIGTERM);
    m_process.terminate();
    m_process.waitForFinished();
    if (!eventually([this] { return processes().empty(); }, 5))
        for (const auto& [process, command] : processes())
            kill(process, SIGKILL);
}

QProcessEnvironment Sshd::account(const SshdOptions& options) const
{
    QProcessEnvironment environment;
    const auto provide = [&](const QString& variable, const QString& content) {
        writeFile(m_folder.filePath(variable), content.toUtf8());
        environment.insert(variable, m_folder.filePath(variable));
    };
    provide("NSS_WRAPPER_PASSWD",
        text("tester:*:{}:{}::{}:{}\nsshd:*:65534:65534::/run/sshd:/bin/false\n", getuid(), getgid(), home(), options.shell));
    provide("NSS_WRAPPER_GROUP", text("tester:*:{}:\n", getgid()));
    environment.insert("LD_PRELOAD", "libnss_wrapper.so");
    if (options.password.isEmpty())
        return environment;

    provide("PAM_MATRIX_PASSWD", text("tester:{}:sshd\n", options.password));
    writeFile(m_folder.filePath("pam/sshd"),
        text("auth required {} passdb={}\naccount required pam_permit.so\nsession required pam_permit.so\n", pamMatrix(),
            environment.value("PAM_MATRIX_PASSWD"))
            .toUtf8());
    environment.insert("LD_PRELOAD", "libnss_wrapper.so libpam_wrapper.so");
    environment.insert("PAM_WRAPPER", "1");
    environment.insert("PAM_WRAPPER_SERVICE_DIR", m_folder.filePath("pam"));
    return environment;
}

QString Sshd::home(const QString& name) const
{
    return QDir::cleanPath(m_folder.filePath("home/" + name));
}

QString Sshd::hostKey(const QString& type) const
{
    return publicKeyOf(m_folder.filePath(type));
}

void Sshd::authorize(const QString& line) const
{
    const QString file = m_folder.filePath("authorized_keys");
    writeFile(file, (contentOf(file) + line + '\n').toUtf8());
}

QString Sshd::log() const
{
    return contentOf(m_folder.filePath("log"));
}

std::map<pid_t, QString> Sshd::processes() const
{
    std::map<pid_t, QString> found;
    const auto words = [](pid_t process, const char* name) {
        QFile file(text("/proc/{}/{}", process, name));
        return file.open(QIODevice::ReadOnly) ? file.readAll().split('\0') : QByteArrayList();
    };
    for (const pid_t process : allProcesses())
        if (words(process, "environ").contains("HOME=" + home().toUtf8()))
            found[process] = words(process, "cmdline").join(' ').trimmed();
    return found;
}

std::vector<pid_t> Sshd::sessions() const
{
    std::vector<pid_t> children = allProcesses();
    std::erase_if(children, [this](pid_t process) { return m_process.processId() == 0 || parentOf(process) != m_process.processId(); });
    return children;
}

RemoteSandbox::RemoteSandbox(const SshdOptions& options)
    : server(options)
{
    hostVariables = {
        {"GPUCI_WORK_DIR", server.home("work")}, {"GPUCI_LEASE_DIR", server.home("leases")}, {"POCL_CACHE_DIR", sharedCache("pocl")}};
    environment.remove("SSH_ASKPASS_REQUIRE");
    write("known_hosts", text("[127.0.0.1]:{} {}\n", relay.port(), server.hostKey(options.hostKeyTypes.first())).toUtf8());
    QFile::copy(server.userKey(), path("key"));
    configure({});
    project("[{name: hello, run: echo hello, check: {contains: hello}}]");
}

void RemoteSandbox::configure(const QString& lines) const
{
    write("ssh_config",
        text("{}\nHost *\nHostName 127.0.0.1\nPort {}\nUser tester\nIdentityFile \"{}\"\nUserKnownHostsFile \"{}\"\n"
             "GlobalKnownHostsFile none\n",
            lines, relay.port(), path("key"), path("known_hosts"))
            .toUtf8());
}

void RemoteSandbox::project(const QString& benchmarks, const QString& keys, int copies) const
{
    QString file = "targets:\n";
    for (int copy = 1; copy <= copies; ++copy) {
        file += text("  - name: box{}\n    host: box\n    ssh_config: ssh_config\n    {}\n    env:\n", copy > 1 ? text("-{}", copy) : "",
            QString(keys).replace("\n", "\n    "));
        for (const QString& name : hostVariables.keys())
            file += text("      {}: {}\n", name, yaml(hostVariables[name]));
    }
    write("gpuci.yml", (file + "benchmarks: " + benchmarks + '\n').toUtf8());
}

void RemoteSandbox::addGpus(int count)
{
    writeScript(server.home("bin/nvidia-smi"),
        text("case $1 in\n--query-gpu=*) for i in $(seq 0 {}); do echo \"GPU-$i, Stand-in, 1.0\"; done ;;\n*) cat ~/gpu-users ;;\nesac",
            count - 1));
    hostVariables["PATH"] = server.home("bin") + ":/usr/bin:/bin";
}

std::unique_ptr<QProcess> RemoteSandbox::startTest(const QStringList& arguments) const
{
    QFile::remove(path("result.json"));
    return start(QStringList{"test", "-n", "1", "-w", "0", "--processes", "1", "--json", path("result.json")} + arguments);
}

Finished RemoteSandbox::finish(QProcess& process, int seconds) const
{
    if (process.state() != QProcess::NotRunning && !process.waitForFinished(seconds * 1000)) {
        process.kill();
        process.waitForFinished();
    }
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, QString::fromUtf8(process.readAll()),
        QFile::exists(path("result.json")) ? loadRun(path("result.json")) : Run()};
}

QStringList RemoteSandbox::leftovers() const
{
    QStringList left;
    for (const QString folder : {"leases", "work/jobs"})
        for (const QString& name : QDir(server.home(folder)).entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot))
            left << folder + '/' + name;
    for (const auto& [process, command] : server.processes())
        left << text("process {} ({})", process, command);
    return left;
}

QString makeKey(const QString& path, const QString& type, const QString& passphrase)
{
    QFile::remove(path);
    const QStringList size = type == "rsa" ? QStringList{"-b", "2048"} : QStringList();
    if (const auto made = remote::runTool("ssh-keygen", QStringList{"-q", "-t", type, "-a", "2", "-N", passphrase, "-f", path} + size);
        !made.succeeded)
        throw std::runtime_error(made.errors.toStdString());
    return publicKeyOf(path);
}

void writeScript(const QString& path, const QString& body)
{
    writeFile(path, ("#!/bin/sh\n" + body + '\n').toUtf8());
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
}

QString contentOf(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

QString yaml(const QString& value)
{
    return QString::fromUtf8(QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact)).sliced(1).chopped(1);
}

bool eventually(const std::function<bool()>& condition, int seconds)
{
    for (const QDeadlineTimer deadline(seconds * 1000LL); !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(30)))
        if (deadline.hasExpired())
            return false;
    return true;
}

pid_t parentOf(pid_t process)
{
    return contentOf(text("/proc/{}/stat", process)).section(") ", -1).section(' ', 1, 1).toInt();
}

} // namespace gpuci::testing
