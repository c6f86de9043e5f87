#pragma once

#include "core/plan/payload.h"

#include <stop_token>

namespace gpuci {

/// Notices when a project's files are saved. It compares times and sizes, which also works for
/// editors that save by renaming, and on network drives.
class Watch {
public:
    explicit Watch(const Side& side);

    /// False if it was stopped first.
    bool waitForChange(const std::stop_token& stop);

    /// The part of the newly read project that the last change touches; its files are watched from now on.
    std::shared_ptr<const Side> affected(const Side& side);

private:
    using Stamp = std::pair<QDateTime, qint64>;

    void add(const Side& side);
    QStringList takeChanges();

    std::map<QString, Stamp> m_stamps;
    QStringList m_changed;
};

} // namespace gpuci
