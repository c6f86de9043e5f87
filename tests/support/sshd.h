#pragma once

#include "tests/support/relay.h"
#include "tests/support/sandbox.h"

namespace gpuci::testing {

struct SshdOptions {
    QString config = {}; ///< Lines of sshd_config, which win over the usual ones.
    QString shell = "/bin/sh";
    QStringList hostKeyTypes = {"ed25519"};
    QString address = "127.0.0.1"; ///< Or ::1.
    QString password = {}; ///< For password and keyboard-interactive logins.
};

/// A real OpenSSH server on loopback. Its one account, "tester", is this process's user under another
/// name, with a home and a login shell that only this server sees. It has no SFTP.
class Sshd {
public:
    explicit Sshd(const SshdOptions& options = {});
    Q_DISABLE_COPY_MOVE(Sshd)
    ~Sshd();

    int port() const { return m_port; }
    QString home(const QString& name = {}) const;
    /// "TYPE BASE64", as in known_hosts.
    QString hostKey(const QString& type = "ed25519") const;
    /// A private key that may log in.
    QString userKey() const { return m_folder.filePath("user"); }
    void authorize(const QString& line) const;
    QString log() const;

    /// What its logins started and is still running, with their command lines.
    std::map<pid_t, QString> processes() const;
    /// The server's own process for each connection.
    std::vector<pid_t> sessions() const;

private:
    QProcessEnvironment account(const SshdOptions& options) const;

    QTemporaryDir m_folder;
    QProcess m_process;
    int m_port = 0;
};

/// A user whose project has one target, "box": an Sshd behind a Relay.
class RemoteSandbox : public Sandbox {
public:
    explicit RemoteSandbox(const SshdOptions& options = {});

    /// Writes ssh_config: these lines, then those for a trusted "box".
    void configure(const QString& lines) const;
    /// Writes gpuci.yml. `keys` are further lines of the target; `copies` of it are named box, box-2...
    void project(const QString& benchmarks, const QString& keys = {}, int copies = 1) const;
    /// Gives the host a stand-in nvidia-smi, which lists GPU-0... and the lines of ~/gpu-users.
    void addGpus(int count);
    /// Starts `test`, for one run of each case.
    std::unique_ptr<QProcess> startTest(const QStringList& arguments = {}) const;
    /// Waits for what startTest() started. The code is -1 if it had to be killed.
    Finished finish(QProcess& process, int seconds = 120) const;
    Finished testOnce(const QStringList& arguments = {}) const { return finish(*startTest(arguments), 800); }
    /// The processes, leases and job folders that are on the host.
    QStringList leftovers() const;

    Sshd server;
    Relay relay{server.port()};
    QMap<QString, QString> hostVariables; ///< The target's env.
};

/// Makes a key pair, and returns the public key as "TYPE BASE64".
QString makeKey(const QString& path, const QString& type = "ed25519", const QString& passphrase = {});
void writeScript(const QString& path, const QString& body);
/// The file's text, or "" if there is none.
QString contentOf(const QString& path);
/// A string in YAML.
QString yaml(const QString& value);
bool eventually(const std::function<bool()>& condition, int seconds = 60);
pid_t parentOf(pid_t process);

} // namespace gpuci::testing
