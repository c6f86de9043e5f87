#include "core/request/watch.h"

#include <thread>

namespace gpuci {

Watch::Watch(const Project& project, const Payload& payload)
{
    add(project, payload);
}

void Watch::add(const Project& project, const Payload& payload)
{
    m_files.add(project.document.where.file);
    for (const QString& path : payload.paths())
        m_files.add(project.folder.absoluteFilePath(path));
}

bool Watch::waitForChange(const std::stop_token& stop)
{
    for (; !stop.stop_requested(); std::this_thread::sleep_for(m_files.interval())) {
        if (const QStringList changed = m_files.poll(); !changed.isEmpty()) {
            m_changed << changed;
            return true;
        }
    }
    return false;
}

std::shared_ptr<const ProjectSnapshot> Watch::affected(const std::shared_ptr<const ProjectSnapshot>& whole)
{
    add(whole->project, whole->payload);
    const QStringList changed = std::exchange(m_changed, {});
    Project part = whole->project;
    const DiskTree tree(part.folder);
    if (!changed.contains(part.document.where.file)) {
        Project one = part;
        std::erase_if(part.benchmarks, [&](const Benchmark& benchmark) {
            one.benchmarks = {benchmark};
            return std::ranges::none_of(
                Payload(one, tree).paths(), [&](const QString& path) { return changed.contains(one.folder.absoluteFilePath(path)); });
        });
    }
    const bool partial = !part.benchmarks.empty() && part.benchmarks.size() < whole->project.benchmarks.size();
    return partial ? std::make_shared<ProjectSnapshot>(part, tree) : whole;
}

} // namespace gpuci
