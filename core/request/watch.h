#pragma once

#include "core/plan/project_snapshot.h"
#include "core/text/file_watcher.h"

#include <stop_token>

namespace gpuci {

/// Waits for a project's files to be saved, and says which benchmarks that touches.
class Watch {
public:
    Watch(const Project& project, const Payload& payload);

    /// False if it was stopped first.
    bool waitForChange(const std::stop_token& stop);

    /// The part of the newly read project that the last change touches; its files are watched from now on.
    std::shared_ptr<const ProjectSnapshot> affected(const std::shared_ptr<const ProjectSnapshot>& whole);

private:
    void add(const Project& project, const Payload& payload);

    FileWatcher m_files;
    QStringList m_changed;
};

} // namespace gpuci
