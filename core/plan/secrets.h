#pragma once

#include "core/project/project.h"
#include "core/result/result.h"

#include <QMultiHash>

namespace gpuci {

/// The values that must stay out of results and logs: those of targets' `env` and `setup`, and what private files hold.
///
/// A credential, told by its name or its look, is hidden everywhere, and so are long pieces of it. Any other value is hidden
/// only in what programs and hosts print, and only if it is long enough not to turn up there by chance.
class Secrets {
public:
    void add(const Target& target);
    /// Takes the content of the private ones.
    void add(const std::vector<StoredFile>& files);
    /// Takes the ignored files that its programs reach in the work tree without sending them.
    void add(const Project& project);
    /// Takes the credentials among lines of NAME=VALUE.
    void addCredentials(const QString& lines);

    /// For text that a program or a host printed.
    QString hidden(const QString& printed) const { return masked(printed, false); }
    void hide(CaseResult& row) const;
    /// All but its rows. A file that holds a credential becomes private.
    void hide(Run& run) const;

private:
    struct Secret {
        QString value;
        QString shown;
        bool credential;
    };

    void addValue(const QString& name, const QString& value, const QString& shown);
    void addCredential(const QString& value, const QString& shown);
    QString masked(const QString& words, bool credentialsOnly) const;

    QMultiHash<quint64, Secret> m_byStart;
    bool m_anyCredential = false;
};

TargetFingerprint fingerprintOf(const Target& target);

} // namespace gpuci
