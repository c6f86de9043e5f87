#include "remote/ssh/known_hosts.h"

#include "remote/shell.h"
#include "remote/text.h"
#include "remote/tool.h"

#include <QDir>
#include <QFileInfo>
#include <QMessageAuthenticationCode>
#include <QRegularExpression>
#include <QUuid>
#include <QtEndian>

namespace gpuci::remote {
namespace {

QString fingerprint(const QByteArray& key)
{
    return "SHA256:" + QCryptographicHash::hash(key, QCryptographicHash::Sha256).toBase64(QByteArray::OmitTrailingEquals);
}

QByteArray keyLine(const QByteArray& key)
{
    return keyType(key).toUtf8() + ' ' + key.toBase64() + '\n';
}

QByteArray hashedName(const QString& name)
{
    const QByteArray salt = QCryptographicHash::hash(QUuid::createUuid().toRfc4122(), QCryptographicHash::Sha1);
    return "|1|" + salt.toBase64() + '|' + QMessageAuthenticationCode::hash(name.toUtf8(), salt, QCryptographicHash::Sha1).toBase64();
}

} // namespace

QString keyType(const QByteArray& key)
{
    return key.size() < 4 ? QString() : QString::fromLatin1(key.mid(4, qFromBigEndian<quint32>(key.constData())));
}

KnownHosts::KnownHosts(SshConfig config)
    : m_config(std::move(config))
    , m_name(m_config.hostKeyAlias.isEmpty() ? m_config.hostName : m_config.hostKeyAlias)
{
    if (m_config.port != 22 && m_config.hostKeyAlias.isEmpty())
        m_name = text("[{}]:{}", m_config.hostName, m_config.port);
    lookUp(m_name, true);
    // As in OpenSSH, a key that is known for the host itself also vouches for its other ports.
    if (m_name.startsWith('[') && std::ranges::none_of(m_entries, [](const Entry& entry) { return entry.marker.isEmpty(); }))
        lookUp(m_config.hostName, false);
}

void KnownHosts::lookUp(const QString& name, bool exact)
{
    static const QRegularExpression entry(R"(found: line (\d+).*\n\s*(@\S+)?\s*\S+\s+(\S+)\s+(\S+))");
    for (const QString& file : m_config.userKnownHosts + m_config.globalKnownHosts) {
        if (!QFileInfo(file).isFile())
            continue;
        const ToolOutput found = runTool("ssh-keygen", {"-F", name, "-f", file});
        for (const QRegularExpressionMatch& match : entry.globalMatch(QString::fromUtf8(found.output)))
            m_entries.push_back({match.captured(2), match.captured(3), QByteArray::fromBase64(match.captured(4).toLatin1()), file,
                match.captured(1), exact});
    }
}

QByteArray KnownHosts::preferredAlgorithms() const
{
    QStringList algorithms{
        "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "rsa-sha2-512", "rsa-sha2-256"};
    std::ranges::stable_partition(algorithms, [this](const QString& algorithm) {
        const QString type = algorithm.startsWith("rsa-") ? "ssh-rsa" : algorithm;
        return std::ranges::any_of(m_entries, [&](const Entry& entry) { return entry.marker.isEmpty() && entry.type == type; });
    });
    return algorithms.join(',').toLatin1();
}

void KnownHosts::verify(const QByteArray& key, Prompter& prompter, bool acceptNew) const
{
    const QString described = text("{} key {}", keyType(key), fingerprint(key));
    refuseIfRevoked(key, described);
    if (std::ranges::any_of(m_entries, [&](const Entry& entry) { return entry.marker.isEmpty() && entry.key == key; }))
        return;
    for (const Entry& entry : m_entries)
        if (entry.marker.isEmpty() && entry.exact)
            throw Error(Step::Key,
                text("the host key of {} has changed: it now offers the {}, which differs from {}:{}. Someone may be intercepting the "
                     "connection. "
                     "If the machine was reinstalled, remove the old key with: ssh-keygen -R {} -f {}",
                    m_name, described, entry.file, entry.line, quote(m_name), quote(entry.file)));

    if (acceptNew || m_config.acceptsNewKeys || (!m_config.batchMode && prompter.trust({m_name, keyType(key), fingerprint(key)}))) {
        remember(key);
        return;
    }
    const bool certified = std::ranges::any_of(m_entries, [](const Entry& entry) { return entry.marker == "@cert-authority"; });
    throw Error(Step::Key,
        text("{} {}. It offers the {}. If that is the machine's own, run once with --accept-new-host-keys, or add it to {}.", m_name,
            certified ? "is known only through @cert-authority, and gpuci-app cannot verify host certificates" : "is not a known host",
            described, m_config.userKnownHosts.value(0, "known_hosts")));
}

void KnownHosts::refuseIfRevoked(const QByteArray& key, const QString& described) const
{
    QString where;
    for (const Entry& entry : m_entries)
        if (entry.marker == "@revoked" && entry.key == key)
            where = entry.file + ':' + entry.line;
    if (!m_config.revokedHostKeys.isEmpty()) {
        QFile list(m_config.revokedHostKeys);
        if (!list.open(QIODevice::ReadOnly))
            throw Error(Step::Key, text("cannot read the RevokedHostKeys file {}: {}", list.fileName(), list.errorString()));
        const QByteArray content = list.readAll();
        if (content.startsWith("SSHKRL") ? !runTool("ssh-keygen", {"-Q", "-f", list.fileName(), "/dev/stdin"}, keyLine(key)).succeeded
                                         : content.contains(key.toBase64()))
            where = list.fileName();
    }
    if (!where.isEmpty())
        throw Error(Step::Key,
            text("{} offers the {}, which is revoked in {}. Ask its administrator for a new host key.", m_name, described, where));
}

void KnownHosts::remember(const QByteArray& key) const
{
    if (m_config.userKnownHosts.isEmpty())
        return;
    QFile file(m_config.userKnownHosts.first());
    QDir().mkdir(QFileInfo(file).absolutePath(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    if (file.open(QIODevice::ReadWrite | QIODevice::Append | QIODevice::Unbuffered)) {
        const bool endsLine = file.size() == 0 || (file.seek(file.size() - 1) && file.read(1) == "\n");
        if (file.write((endsLine ? "" : "\n") + (m_config.hashesKnownHosts ? hashedName(m_name) : m_name.toUtf8()) + ' ' + keyLine(key))
            > 0)
            return;
    }
    throw Error(Step::Key,
        text("cannot add the key of {} to {}: {}. Give the target a known_hosts file that you can write.", m_name, file.fileName(),
            file.errorString()));
}

} // namespace gpuci::remote
