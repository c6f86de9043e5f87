#pragma once

#include "tests/support/sandbox.h"

namespace gpuci::testing {

/// Real Podman with a store of its own, no network, and one image: BusyBox, with the file /etc/image that
/// says "busybox".
class Podman {
public:
    /// Why it cannot run here, or "".
    static QString unavailable();

    Podman();
    Q_DISABLE_COPY_MOVE(Podman)
    ~Podman();

    static inline const QString image = "localhost/busybox:test";
    /// As a YAML list: options that lend the image this machine's /usr, and so its compilers and PoCL.
    static QString hostTools();

    /// They lead to this store: in a Sandbox's environment for a local target, or in a target's `env`.
    QMap<QString, QString> variables() const;
    void addTo(Sandbox& sandbox) const;
    /// Runs podman, and returns what it printed. `{"tag", image, NAME}` gives the image another name.
    QString run(const QStringList& arguments) const;
    /// The names of all containers, running or not.
    QStringList containers() const;

private:
    QTemporaryDir m_folder{"/tmp/podman-XXXXXX"}; ///< Podman refuses a long path.
};

} // namespace gpuci::testing
