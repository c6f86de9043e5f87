#pragma once

#include "remote/ssh/prompter.h"
#include "remote/ssh/ssh_config.h"

namespace gpuci::remote {

/// What the user's known_hosts files say about one host. They are read through `ssh-keygen -F`,
/// because libssh2's own reader misses wildcards and revocations and stops at a bad line.
class KnownHosts {
public:
    explicit KnownHosts(SshConfig config);

    /// Host key algorithms, with those of the known keys first.
    QByteArray preferredAlgorithms() const;
    /// Throws Error unless the key is trusted. A new key that is accepted is appended to the user's file.
    void verify(const QByteArray& key, Prompter& prompter, bool acceptNew) const;

private:
    struct Entry {
        QString marker; ///< "@revoked", "@cert-authority" or none.
        QString type;
        QByteArray key;
        QString file;
        QString line;
        bool exact; ///< False for an entry without a port, when the host has one.
    };

    void lookUp(const QString& name, bool exact);
    void refuseIfRevoked(const QByteArray& key, const QString& described) const;
    void remember(const QByteArray& key) const;

    SshConfig m_config;
    QString m_name;
    std::vector<Entry> m_entries;
};

/// The algorithm that a public key in SSH's wire format names.
QString keyType(const QByteArray& key);

} // namespace gpuci::remote
